#!/usr/bin/env bash
# Installs this platform's wheel into an empty environment, and runs the example notebook there without Go or the checkout.
# The argument is a Python that has the packages of .ci/requirements.txt.
set -euo pipefail
python=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

CGO_ENABLED=0 go build -ldflags '-s -w' -o "$scratch/build/linklab" .
"$python" plugins/python/wheels.py "$scratch/wheels" "$scratch/build/linklab"
rm -r "$scratch/build"
cp examples/notebook/first-study.ipynb "$scratch"

cd "$scratch"
"$python" -m venv --without-pip env
"$python" -m pip --python env/bin/python install --quiet --no-compile wheels/*.whl nbclient ipykernel
env -i HOME="$scratch" PATH="$scratch/env/bin" linklab version
# The kernel listens on loopback.
env -i HOME="$scratch" PATH="$scratch/env/bin" jupyter-execute --inplace first-study.ipynb
grep --quiet 'Holm-corrected' first-study.ipynb
echo "the notebook ran"
