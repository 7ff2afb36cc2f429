#!/usr/bin/env bash
# Builds a manylinux wheel into dist/, with the module and the libraries that it needs.
# Needs what scripts/setup.sh installs. The wheel runs on this machine's glibc or a newer one.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/tools"
export PATH="$work/tools/bin:$PATH"
pip install --quiet auditwheel patchelf
pip wheel --quiet --no-deps --wheel-dir "$work" --config-settings cmake.define.PYBRIDGE_STRICT=ON .
auditwheel repair --wheel-dir dist "$work"/*.whl
