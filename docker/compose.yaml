x-build: &build
  context: ..
  dockerfile: docker/Dockerfile
  args:
    BASE: ${BASE:-debian:bookworm-slim}

x-headless: &headless
  build: *build
  init: true
  volumes: [runs:/runs]

services:
  train:
    <<: *headless
    profiles: [train]
    command: train --resume --out ${RUN:-run}
    network_mode: none
    restart: on-failure:3

  server:
    profiles: [serve]
    build:
      <<: *build
      target: server
    init: true
    command: +set net_enabled 1 +set sv_allowDownload 1 +map ${MAP:-oa_dm4}
    ports: ["127.0.0.1:27960:27960/udp"]
    volumes: [bridge:/bridge]
    restart: unless-stopped

  controller:
    <<: *headless
    profiles: [serve]
    command: serve ${AGENT:-champion} --endpoint ipc:///bridge/socket
    network_mode: none
    volumes: [runs:/runs:ro, bridge:/bridge]
    restart: unless-stopped

  scheduler:
    <<: *headless
    profiles: [cluster]
    entrypoint: dask scheduler --no-dashboard
    networks: [cluster]

  worker:
    <<: *headless
    profiles: [cluster]
    entrypoint: dask worker tcp://scheduler:8786 --nthreads 1 --no-dashboard
    networks: [cluster]
    volumes: []
    depends_on: [scheduler]
    deploy:
      replicas: ${WORKERS:-2}

  cluster-train:
    <<: *headless
    profiles: [cluster]
    command: train --resume --out ${RUN:-run} --scheduler tcp://scheduler:8786
    networks: [cluster]
    depends_on: [worker]
    restart: on-failure:3

networks:
  # Dask runs any code that reaches it, so nothing outside may.
  cluster:
    internal: true

volumes:
  runs:
  bridge:
