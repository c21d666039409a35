"""The wheel, the submission and the doctor."""

import json
import sys
import tomllib
import zipfile
from ctypes.util import find_library
from fnmatch import fnmatchcase
from importlib import metadata

import pypdf
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from builders import copied_models
from combobot.agent.spec import AgentSpec
from combobot.support.errors import BadInput
from combobot.tools import doctor
from combobot.tools.submission import write_submission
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


def pins(path):
    lines = path.read_text().splitlines()
    return {line.split(" ;")[0] for line in lines if not line.startswith("#")}


def modules_that_the_image_lacks():
    def names(*paths):
        return {pin.split("==")[0] for path in paths for pin in pins(path)}

    lacking = names(ROOT / "docker/requirements.lock") - names(*ROOT.glob("docker/require*.txt"))
    owners = metadata.packages_distributions().items()
    return [module for module, wheels in owners if set(map(canonicalize_name, wheels)) <= lacking]


def test_the_wheel_plays_and_packages_and_so_does_its_submission(box):
    build = (
        "import os, sys, hatchling.build as b; os.chdir(sys.argv[1]); b.build_wheel(sys.argv[2])"
    )
    box.start([sys.executable, "-c", build, ROOT, box.folder]).wait()
    (built,) = box.folder.glob("*.whl")
    assert built.stat().st_size < 25e6
    with zipfile.ZipFile(built) as wheel:
        assert not [name for name in wheel.namelist() if name.endswith(".wad")]
        for network in ("ace", "sight", "refiner", "sparks", "champion"):
            assert f"combobot/models/checkpoints/{network}.safetensors" in wheel.namelist()
        assert wheel.getinfo("combobot/engine/namespace.sh").external_attr >> 16 & 0o100
        wheel.extractall(box.folder / "site")
    installed = [sys.executable, "-c", BARE, box.folder / "site"]
    assert "pip install '.[train]'" in box.start([*installed, "train", "depth"]).wait(2).err
    box.start([*installed, "package", "--team", "Blue", "--profile", "paper-random"]).wait()

    with zipfile.ZipFile(box.cwd / "Blue_track1n2.zip") as archive:
        archive.extractall(box.folder / "zip")
    (context,) = (box.folder / "zip").iterdir()
    assert context.name == "Blue_track1n2"
    assert (context / "bot/combobot/engine/namespace.sh").exists()
    assert "paper-random" in pypdf.PdfReader(context / "about.pdf").pages[0].extract_text()
    for line in (context / "Dockerfile").read_text().replace("${DEVICE}", "cpu").splitlines():
        sources = line.split()[1:-1] if line.startswith("COPY") else []
        assert all(list(context.glob(source)) for source in sources if "[" not in source)
    packaged = [sys.executable, "-c", BARE, context / "bot", "match", "--profile", "paper-random"]
    (context / "bot/sitecustomize.py").write_text(
        f"import sys; sys.modules.update(dict.fromkeys({modules_that_the_image_lacks()}))"
    )
    env = {"PYTHONPATH": str(context / "bot")}
    lines = box.start([*packaged, "--minutes", 0.02], env).wait().out.splitlines()
    assert lines[0].split()[:3] == ["player", "frags", "deaths"]
    assert {line.split(":")[0] for line in lines[9:]} >= {"time", "deaths", "suicides"}


def test_the_doctor_plays_a_game_and_names_what_is_wrong(box):
    run = box.bot("doctor", "--device", "cpu", "--json")
    status = run.process.wait(120)
    checks = {check["name"]: check for check in json.loads(run.out)["checks"]}
    assert status == (0 if checks.pop("tick")["ok"] else 1)  # speed is not for tests to judge
    assert [name for name, check in checks.items() if check["ok"]] == [
        *("onnxruntime", "/dev/shm", "models", "provider", "engine")
    ]
    (copied_models(box.cwd / "models") / "sight.onnx").write_text("junk")
    out = box.bot("doctor", "--models", "models").wait(1).out
    assert "sight.onnx is damaged" in out and "fix: " in out


def test_the_doctors_other_findings(tmp_path, monkeypatch):
    assert not doctor.check_shared_memory(tmp_path / "none").ok
    for wheel in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{wheel}-1.0.dist-info").mkdir()
        (tmp_path / f"{wheel}-1.0.dist-info/METADATA").write_text(f"Name: {wheel}\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "overwrite each other" in doctor.check_wheels().detail


def test_the_aces_submission_holds_its_networks_and_names_its_profile(tmp_path):
    with zipfile.ZipFile(write_submission("A", AgentSpec.checked("ace"), tmp_path)) as archive:
        context = zipfile.Path(archive, "A_track1n2/")
        models = {path.name for path in (context / "models").iterdir()}
        assert models == {"sight.onnx", "refiner.onnx", "sparks.onnx", "ace.onnx"}
        assert tomllib.loads((context / "docker/combobot.toml").read_text())["profile"] == "ace"


@pytest.mark.skipif(not find_library("openal"), reason="needs OpenAL")
def test_the_image_of_a_profile_that_hears_gets_openal(tmp_path):
    path = write_submission("Ears", AgentSpec.checked("champion-hearing", None, "cpu"), tmp_path)
    dockerfile = zipfile.ZipFile(path).read("Ears_track1n2/Dockerfile").decode()
    assert 'ARG PACKAGES="libopenal1"' in dockerfile


def test_the_image_takes_an_organisers_files_in_any_letter_case():
    lines = (ROOT / "docker/Dockerfile").read_text().splitlines()
    (patterns,) = (line.split()[1:-1] for line in lines if line.endswith(" /match/"))
    for name in ("FINAL.WAD", "final.wad", "Maps.PK3", "rules.deh", "_vizdoom.cfg"):
        assert any(fnmatchcase(name, pattern) for pattern in patterns), name


def test_the_images_pins_come_from_the_lock_and_fit_the_project():
    locked = pins(ROOT / "docker/requirements.lock")
    assert set().union(*map(pins, ROOT.glob("docker/requirements*.txt"))) <= locked
    versions = dict(pin.split("==") for pin in locked)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        assert versions[wanted.name] in wanted.specifier, "run docker/lock.sh"


OWN_POLICY = """
from pathlib import Path
from combobot import Profile
choice = list(map(int, (Path(__file__).parent / "weights/choice.txt").read_text().split()))
PROFILE = Profile.from_policy(lambda observation: choice)
"""


def test_a_users_profile_must_load_from_the_zip_alone(tmp_path):
    (weights := tmp_path / "weights/choice.txt").parent.mkdir()
    weights.write_text("0 0 0 0 0 0 0")
    (profile := tmp_path / "mine.py").write_text(OWN_POLICY)
    player = AgentSpec.checked(profile, None, "cpu")
    with pytest.raises(BadInput, match=r"mine.py, line 4: FileNotFoundError.*--include"):
        write_submission("A", player, tmp_path)
    assert not list(tmp_path.glob("*.zip"))
    with zipfile.ZipFile(write_submission("A", player, tmp_path, [weights])) as archive:
        assert "A_track1n2/models/own/weights/choice.txt" in archive.namelist()
    profile.write_text("import cmaes" + OWN_POLICY)
    with pytest.raises(BadInput, match=r"line 1: ModuleNotFoundError.*cmaes"):
        write_submission("A", player, tmp_path, [weights])
