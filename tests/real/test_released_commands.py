"""Command lines and examples of the release still run, and keep their JSON keys."""

import json
import re
import shutil
import sys

import pytest

from harness import ROOT
from interface import json_keys

FOLDER = ROOT / "tests" / "released"
RELEASED = json.loads((FOLDER / "interface.json").read_text())["json"]


@pytest.mark.parametrize("command", RELEASED)
def test_a_released_command_keeps_its_keys(box, command):
    shutil.copytree(FOLDER, box.cwd, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests" / "fight.rec", box.cwd)
    result = box.bot(*command.split(), "--json").result()
    assert not set(RELEASED[command].split()) - json_keys(result)


def test_the_released_loop_runs(box):
    source = (FOLDER / "examples" / "own_loop.py").read_text()
    (script := box.cwd / "loop.py").write_text(source.replace("timelimit 0.5", "timelimit 0.02"))
    assert re.search(r"^frags: -?\d+$", box.start([sys.executable, script]).wait().out, re.M)
