"""Loading a user's profile from a submission's own contents, as its image would."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from importlib.metadata import packages_distributions
from pathlib import Path

from combobot.support.errors import BadInput

LIMIT_S = 300
# Its arguments are the zip's folder, the profile, and the modules that the image lacks.
_LOADING = """
import sys
_, folder, profile, *lacking = sys.argv
sys.path.insert(0, f"{folder}/bot")
sys.modules.update(dict.fromkeys(set(lacking) - set(sys.modules)))
from combobot import Agent, CombobotError
try:
    Agent.load(f"{folder}/{profile}", f"{folder}/models", "cpu")
except CombobotError as error:
    sys.exit(str(error).replace(f"{folder}/", ""))
"""


def check_contents(contents: Mapping[str, bytes], profile: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "app")
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        words = [sys.executable, "-I", "-c", _LOADING, str(folder), profile, *_lacking(folder)]
        try:
            run = subprocess.run(
                words, cwd=scratch, capture_output=True, errors="replace", timeout=LIMIT_S
            )
        except subprocess.TimeoutExpired:
            raise BadInput(f"the profile did not load from the zip in {LIMIT_S} s") from None
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2] or f"exit status {run.returncode}"
        advice = "Add its files with --include, and find them by Path(__file__).with_name(NAME)"
        if "ModuleNotFoundError" in cause:
            advice = "The image has numpy, onnxruntime and OpenCV, but no training library"
        raise BadInput(f"the profile does not load from the zip: {cause}. {advice}")


def _lacking(folder: Path) -> list[str]:
    """List the modules that are installed here, and not in the image."""
    pins = "".join(path.read_text() for path in folder.glob("docker/requirements*.txt"))
    # OpenCV's other builds stand for the headless one.
    wheels = {"combobot", "opencv-python", *re.findall(r"^[\w-]+(?===)", pins, re.MULTILINE)}
    return [
        module
        for module, owners in packages_distributions().items()
        if wheels.isdisjoint(re.sub(r"[_.]", "-", owner).lower() for owner in owners)
    ]
