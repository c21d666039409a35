#!/usr/bin/env bash
# Builds the CPU image from the submission's zip, and has it join a real host as user 1001 with
# nothing but the organiser's _vizdoom.cfg. Passes if the host's scoreboard gives it a frag.
#
# Needs `bot` on the PATH, and Docker or else buildah (as root). Arguments go to the build.
# PROFILE names the profile to package. BASE names the base image;
# BASE=debootstrap makes one where none can be pulled.
set -euo pipefail

image=combobot-check port=${PORT:-5029} minutes=${MINUTES:-3}
work=$(mktemp -d)
started=()
if docker info >/dev/null 2>&1; then
  tool=docker
else
  tool=buildah
  export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs
fi

clean_up() {
  if [ $tool = docker ]; then docker stop $image >/dev/null 2>&1 || true; fi
  kill "${started[@]}" 2>/dev/null || true
  wait
  if [ $tool = buildah ]; then buildah rm $image >/dev/null 2>&1 || true; fi
  rm -rf "$work"
}
trap clean_up EXIT

if [ "${BASE:-}" = debootstrap ]; then
  BASE=combobot-base
  debootstrap --variant=minbase --include=python3,python3-venv bookworm "$work/base" >/dev/null
  rm -rf "$work"/base/var/cache/apt/* "$work"/base/var/lib/apt/lists/*
  printf 'FROM scratch\nCOPY base /\n' >"$work/Dockerfile"
  $tool build -q -t $BASE "$work"
fi

python3 -m zipfile -e "$(bot package --team check ${PROFILE:+--profile "$PROFILE"} --out "$work")" "$work"
# An organiser's files may be dropped into the context, in any letter case.
printf 'Patch File for DeHackEd v3.0\n' >"$work/check_track1n2/RULES.DEH"
printf 'PWAD' >"$work/check_track1n2/MAPS.WAD"
$tool build -t $image ${BASE:+--build-arg BASE="$BASE"} "$@" "$work/check_track1n2"

if [ $tool = docker ]; then
  docker run --rm --entrypoint ls $image /match/MAPS.WAD /match/RULES.DEH
else
  buildah from --name $image $image >/dev/null
  buildah run $image -- ls /match/MAPS.WAD /match/RULES.DEH
fi

mkdir -m 755 "$work/match"
printf 'mode = ASYNC_PLAYER\ngame_args += -join localhost:%s\n' "$port" >"$work/match/_vizdoom.cfg"
bot host --port "$port" --minutes "$minutes" --json >"$work/host.json" &
started+=($!)
if [ $tool = docker ]; then
  docker run --rm --name $image --net=host --user 1001 -v "$work/match:/match:ro" $image &
  started+=($!)
  inside() { docker exec $image "$@"; }
else
  inside() { buildah run --user 1001 -v "$work/match:/match:ro" $image -- "$@"; }
  # buildah runs no entry point by itself, and passes on no signal: play one match and leave.
  inside bot join --json --once &
  started+=($!)
fi
wait "${started[0]}"

cat "$work/host.json"
echo "image size: $(inside du -sxm / 2>/dev/null | cut -f1) MB"
python3 - "$work/host.json" <<'PYTHON'
import json, sys
frags = {p["name"]: p["frags"] for p in json.load(open(sys.argv[1]))["players"]}
sys.exit(0 if frags["check"] > 0 else "the image joined, but did not score")
PYTHON
