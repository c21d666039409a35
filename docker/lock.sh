#!/usr/bin/env bash
# Resolves pyproject.toml into requirements.lock, and writes the image's requirements from that lock.
# Needs uv. Versions that are already locked stay, unless you pass --upgrade.
set -euo pipefail
cd "$(dirname "$0")"
compile() { uv pip compile --quiet --python-version 3.11 --no-header --no-annotate "$@"; }
pin() { compile --python-platform x86_64-manylinux_2_28 --constraints requirements.lock "$@" -; }

compile --universal --extra cuda ../pyproject.toml --output-file requirements.lock "$@"

# A player needs neither the league's libraries nor vizdoom's pygame.
player=(charset-normalizer numpy opencv-python-headless psutil pydantic pydantic-settings rich typer
  gymnasium vizdoom onnxruntime)
{
  echo "# Written by lock.sh from requirements.lock. It is installed with --no-deps."
  printf '%s\n' "${player[@]}" | pin --excludes <(echo pygame-ce) | grep -v ^onnxruntime
} >requirements.txt
grep -o '^onnxruntime==[^ ]*' requirements.lock >requirements-cpu.txt
echo 'onnxruntime-gpu[cuda,cudnn]' | pin | grep -vxFf requirements.txt >requirements-cuda.txt
