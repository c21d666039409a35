"""The competition's zip: one folder that builds into an image with no other source."""

import io
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from html import escape
from importlib.metadata import packages_distributions
from pathlib import Path

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

import combobot
from combobot.agent.agent import check_agent
from combobot.agent.spec import AgentSpec
from combobot.engine.process.parent import call_in_child
from combobot.support.errors import BadInput
from combobot.support.files import check_file, make_folder, replacing, sha256, shipped

_TEAM = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_OWN = "models/own"  # A user's profile and its files lie here, in the image too.
_INCLUDE_LIMIT_MB = 1024
_DOCKER_FILES = ("requirements.txt", "requirements-cpu.txt", "requirements-cuda.txt", "bot")
_LOAD_LIMIT_S = 300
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

_ABOUT = (
    "The agent plays from the screen and its own status alone. Convolutional "
    "networks find enemies, a tracker follows them, and free space is estimated likewise.",
    "While it has a target, the agent aims ahead and fires. With <i>ace.onnx</i>, a recurrent "
    "network that learnt in a model of the game chooses where to run, where to look and whom to "
    "shoot. A team's own policy may take that network's place. "
    "Otherwise the agent moves by Combo-Actions, each a short scripted move, which a "
    "recurrent Q-network, rules or chance choose among.",
    "The networks run in onnxruntime on one CPU core. The container needs no arguments: it joins "
    "as <i>_vizdoom.cfg</i> in its working directory says, takes its name from "
    "<i>CROWDAI_AGENT_NAME</i> if that is set, and rejoins after every match until it is stopped.",
)


def write_submission(team: str, player: AgentSpec, out: Path, include: Sequence[Path] = ()) -> Path:
    if not _TEAM.fullmatch(team):
        raise BadInput(f"a team's name is up to 40 letters, digits, _ and -, not {team[:80]!r}")
    own = _own_files(player, include)
    call_in_child(check_agent, player)
    profile = f"{_OWN}/{player.profile_name}" if own else player.profile_name
    contents = _contents(team, player, profile) | own
    if own:
        _check_contents(contents, profile)
    folder = f"{team}_track1n2"
    path = make_folder(out) / f"{folder}.zip"
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in sorted(contents.items()):
            entry = zipfile.ZipInfo(f"{folder}/{name}")  # It has no date, so zips are repeatable.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def _own_files(player: AgentSpec, include: Sequence[Path]) -> dict[str, bytes]:
    """A file under the profile's folder keeps its place there, and any other goes beside it."""
    if not isinstance(player.source, Path):
        if include:
            raise BadInput("--include goes with a --profile that is a .py file")
        return {}
    folder, files = player.source.parent.resolve(), dict[str, bytes]()
    for path in (player.source, *include):
        check_file(path, "the file to include", _INCLUDE_LIMIT_MB)
        parent, content = path.parent.resolve(), path.read_bytes()
        inner = parent.relative_to(folder) if parent.is_relative_to(folder) else Path()
        if files.setdefault(Path(_OWN, inner, path.name).as_posix(), content) != content:
            raise BadInput(f"two files to include are called {path.name}: rename {path}")
    return files


def _contents(team: str, player: AgentSpec, profile: str) -> dict[str, bytes]:
    """The zip is laid out like the repository, so that one Dockerfile serves both."""
    package, docker = Path(combobot.__file__).parent, shipped("docker")
    sources = [path for path in package.rglob("*") if path.suffix in (".py", ".html", ".sh")]
    settings = (docker / "combobot.toml").read_text()
    settings += f"profile = {json.dumps(profile, ensure_ascii=False)}\nname = {json.dumps(team)}\n"
    dockerfile = (docker / "Dockerfile").read_text()
    if player.profile.hears:
        dockerfile = dockerfile.replace('ARG PACKAGES=""', 'ARG PACKAGES="libopenal1"')
    return {
        "Dockerfile": dockerfile.encode(),
        "about.pdf": _about(team, player),
        "docker/combobot.toml": settings.encode(),
        **{f"docker/{name}": (docker / name).read_bytes() for name in _DOCKER_FILES},
        **{f"models/{path.name}": path.read_bytes() for path in player.model_files},
        **{f"bot/combobot/{p.relative_to(package).as_posix()}": p.read_bytes() for p in sources},
    }


def _about(team: str, player: AgentSpec) -> bytes:
    styles, page = getSampleStyleSheet(), io.BytesIO()
    version = f"combobot {combobot.__version__}, profile <i>{escape(player.profile_name)}</i>."
    SimpleDocTemplate(page, title=team, invariant=True).build(
        [
            Paragraph(team, styles["Title"]),
            *(Paragraph(text, styles["BodyText"]) for text in (version, *_ABOUT)),
            Paragraph("Models and their SHA-256", styles["Heading3"]),
            *(Paragraph(f"{p.name}<br/>{sha256(p)}", styles["Code"]) for p in player.model_files),
        ]
    )
    return page.getvalue()


def _check_contents(contents: Mapping[str, bytes], profile: str) -> None:
    """Load a user's profile from the zip's own contents, as its image would."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "app")
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        words = [sys.executable, "-I", "-c", _LOADING, str(folder), profile, *_lacking(folder)]
        try:
            run = subprocess.run(
                words, cwd=scratch, capture_output=True, errors="replace", timeout=_LOAD_LIMIT_S
            )
        except subprocess.TimeoutExpired:
            raise BadInput(f"the profile did not load from the zip in {_LOAD_LIMIT_S} s") from None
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
