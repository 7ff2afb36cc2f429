# Build from the project's root: docker build -f docker/Dockerfile -t pybridge .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
        python3-venv build-essential libzmq3-dev libmsgpack-dev
COPY pyproject.toml CMakeLists.txt README.md LICENSE /source/
COPY q3mod /source/q3mod
COPY pybridge /source/pybridge
RUN python3 -m venv /opt/pybridge \
    && /opt/pybridge/bin/pip install --no-cache-dir "/source[cluster]" \
        --config-settings cmake.define.PYBRIDGE_STRICT=ON \
    && /opt/pybridge/bin/pip uninstall --yes pip setuptools \
    && find /opt/pybridge -type d -name tests -prune -exec rm -r {} +

FROM ${BASE} AS headless
RUN apt-get update && apt-get install -y --no-install-recommends \
        python3 libzmq5 libmsgpackc2 ioquake3-server openarena-081-misc \
        openarena-081-maps openarena-085-data openarena-088-data \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 pybridge \
    && install -d -o pybridge /runs /bridge
COPY --from=build /opt/pybridge /opt/pybridge
ENV PATH=/opt/pybridge/bin:/usr/games:/usr/bin:/bin
USER pybridge
WORKDIR /runs
ENTRYPOINT ["pybridge"]

# A server that OpenArena's client can join needs all of that game's data.
FROM headless AS server
USER root
RUN export PATH="$PATH:/usr/sbin:/sbin" \
    && apt-get update && apt-get install -y --no-install-recommends openarena-server \
    && rm -rf /var/lib/apt/lists/*
USER pybridge
RUN pybridge mod install /home/pybridge --openarena --endpoint ipc:///bridge/socket
ENTRYPOINT ["openarena-server", "+set", "fs_homepath", "/home/pybridge", \
            "+set", "fs_game", "pybridge", "+exec", "pybridge.cfg", \
            "+set", "dedicated", "1", "+set", "sv_master1", "\"\""]

# The last stage is the default one.
FROM headless
