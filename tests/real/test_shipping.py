"""The wheel, the submission and the doctor."""

import json
import sys
import zipfile

import pypdf

from builders import copied_models
from combobot.client.report import Report, TickTimes
from combobot.tools import doctor
from harness import ROOT

# Runs `bot` from the folder given first, where importing the extras fails as if they were absent.
BARE = """
import sys
sys.path.insert(0, folder := sys.argv.pop(1))
sys.modules.update(dict.fromkeys(["torch", "onnx", "onnxscript", "safetensors", "distributed"]))
import combobot.cli.main
assert combobot.__file__.startswith(folder)
combobot.cli.main.main()
"""


def test_the_wheel_plays_and_packages_and_so_does_its_submission(box):
    build = (
        "import os, sys, hatchling.build as b; os.chdir(sys.argv[1]); b.build_wheel(sys.argv[2])"
    )
    box.start([sys.executable, "-c", build, ROOT, box.folder]).wait()
    with zipfile.ZipFile(next(box.folder.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if name.endswith((".safetensors", ".wad"))]
        wheel.extractall(box.folder / "site")
    installed = [sys.executable, "-c", BARE, box.folder / "site"]
    assert "pip install '.[train]'" in box.start([*installed, "train", "depth"]).wait(2).err
    box.start([*installed, "package", "--team", "Blue", "--profile", "paper-random"]).wait()

    with zipfile.ZipFile(box.cwd / "Blue_track1n2.zip") as archive:
        archive.extractall(box.folder / "zip")
    (context,) = (box.folder / "zip").iterdir()
    assert context.name == "Blue_track1n2"
    assert "paper-random" in pypdf.PdfReader(context / "about.pdf").pages[0].extract_text()
    for line in (context / "Dockerfile").read_text().replace("${DEVICE}", "cpu").splitlines():
        sources = line.split()[1:-1] if line.startswith("COPY") else []
        assert all(list(context.glob(source)) for source in sources if "[" not in source)
    packaged = [sys.executable, "-c", BARE, context / "bot", "match", "--profile", "paper-random"]
    lines = box.start([*packaged, "--minutes", 0.02]).wait().out.splitlines()
    assert lines[0].split() == ["player", "frags", "deaths"] and len(lines) == 9


def test_the_doctor_plays_a_game_and_names_what_is_wrong(box):
    run = box.bot("doctor", "--device", "cpu", "--json")
    status = run.process.wait(120)
    checks = {check["name"]: check for check in json.loads(run.out)["checks"]}
    assert status == (0 if checks.pop("tick")["ok"] else 1)  # speed is not for tests to judge
    assert [name for name, check in checks.items() if check["ok"]] == [
        *("onnxruntime", "/dev/shm", "models", "provider", "engine")
    ]
    (copied_models(box.cwd / "models") / "depth.onnx").write_text("junk")
    out = box.bot("doctor", "--models", "models").wait(1).out
    assert "depth.onnx is damaged" in out and "fix: " in out


def test_the_doctors_other_findings(tmp_path, monkeypatch):
    assert not doctor.check_shared_memory(tmp_path / "none").ok
    verdicts = [
        doctor.check_headroom(Report("x", tick_ms=TickTimes(5, p99, 30))).ok for p99 in (19, 21)
    ]
    assert verdicts == [True, False]
    for wheel in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{wheel}-1.0.dist-info").mkdir()
        (tmp_path / f"{wheel}-1.0.dist-info/METADATA").write_text(f"Name: {wheel}\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "overwrite each other" in doctor.check_wheels().detail
