"""Is this machine fit to play? Each finding says how to fix what it found."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from combobot.agent.agent import check_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.sessions import CUDA_NEEDS
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.support.errors import CombobotError
from combobot.tools.bench import measure, record_game

SHARED_MEMORY = Path("/dev/shm")
SHARED_MEMORY_NEEDED_MB = 32  # An engine takes 11, and `bot match` runs two.
TRIAL_MINUTES = 1.0  # This is only a limit, since the game ends when it has its tics.
TRIAL_TICS = 105
_WHEELS = ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino")


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str | None = None


def examine(
    files: GameFiles, profile: str | None, models: Path | None, device: str
) -> Iterator[Finding]:
    """Run the checks in order. One is left out if a check that it depends on has failed."""
    yield check_wheels()
    if sys.platform == "linux":
        yield check_shared_memory(SHARED_MEMORY)
    try:
        player = AgentSpec.checked(profile, models, "cpu")
        call_in_child(check_agent, player)
    except CombobotError as error:
        yield Finding("models", False, str(error), "reinstall combobot, or run `bot export` again")
        return
    yield Finding("models", True, ", ".join(path.name for path in player.model_files))
    try:
        provider = call_in_child(check_agent, replace(player, device=device))
        player = replace(player, device=device)
        yield Finding("provider", True, provider)
    except CombobotError as error:
        yield Finding("provider", False, str(error), f"use --device cpu, or get {CUDA_NEEDS}")
    setup = Setup(files, files.require_map(None), Rules(TRIAL_MINUTES, respawn_delay_s=0), seed=0)
    with tempfile.TemporaryDirectory(prefix="combobot-") as scratch:
        try:
            game = call_in_child(record_game, setup, player, TRIAL_TICS, Path(scratch, "frames"))
        except CombobotError as error:
            fix = "try without --wad and --iwad; if that fails too, reinstall vizdoom"
            yield Finding("engine", False, str(error), fix)
            return
        yield Finding("engine", True, f"ViZDoom {metadata.version('vizdoom')} played {setup.map}")
        verdict = call_in_child(measure, player, [game], time.time(), {})["verdict"]
    yield Finding("tick", verdict["ok"], verdict["summary"], verdict["fix"])


def check_wheels() -> Finding:
    installed = []
    for wheel in _WHEELS:
        with suppress(metadata.PackageNotFoundError):
            installed.append(f"{wheel} {metadata.version(wheel)}")
    if len(installed) == 1:
        return Finding("onnxruntime", True, installed[0])
    detail = f"{' and '.join(installed)} overwrite each other" if installed else "not installed"
    return Finding("onnxruntime", False, detail, "uninstall them all, then reinstall combobot")


def check_shared_memory(folder: Path) -> Finding:
    if not os.access(folder, os.W_OK):
        return Finding("/dev/shm", False, "missing or read-only", "mount a writable tmpfs there")
    free_mb = shutil.disk_usage(folder).free >> 20
    if free_mb >= SHARED_MEMORY_NEEDED_MB:
        return Finding("/dev/shm", True, f"{free_mb} MB free")
    fix = "remove dead engines' /dev/shm/ViZDoom* files, or give Docker --shm-size=64m"
    return Finding("/dev/shm", False, f"only {free_mb} MB free", fix)
