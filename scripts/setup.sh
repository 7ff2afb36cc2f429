#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, then pybridge into .venv.
#   --client   also the game client, for `pybridge play` and `watch`
#   --dev      also the client, and all that the remaining tests and the linters need
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(python3-venv build-essential libzmq3-dev libmsgpack-dev ioquake3-server
    openarena-081-misc openarena-081-maps openarena-085-data openarena-088-data)
client=(ioquake3 openarena)
extra=test
case "${1-}" in
    "") ;;
    --client) packages+=("${client[@]}") ;;
    --dev)
        packages+=("${client[@]}" openarena-server xvfb xdotool libgl1-mesa-dri chromium)
        extra=dev
        ;;
    *) echo "Usage: $0 [--client | --dev]" >&2 && exit 2 ;;
esac

if ! command -v dpkg-query >/dev/null; then
    echo "This script needs Debian or Ubuntu. For other systems, see docs/install.md." >&2
    exit 1
fi
missing=()
for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
done
if ((${#missing[@]})); then
    echo "Installing with apt: ${missing[*]}"
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

python=${PYTHON:-python3}
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "pybridge needs Python 3.11 or later. Name one: PYTHON=python3.11 $0" >&2
    exit 1
fi
echo "Installing with pip, into .venv: pybridge and its $extra tools"
[[ -x .venv/bin/pip ]] || "$python" -m venv .venv
.venv/bin/pip install --quiet --editable ".[$extra]"
[[ $extra != dev ]] || .venv/bin/pip install --quiet --requirement examples/requirements.txt
