"""Where the ONNX files lie, and what each says about itself. This loads no onnxruntime."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from combobot.support.errors import BadInput
from combobot.support.files import check_file, sha256, shipped

KEY = "combobot"
Q_NETWORKS = ("supervisor", "champion", "drqn")  # "supervisor" is the `paper` profile's.

# Each kind of network's inputs and outputs, in order. `frame` is height x width x 3 RGB bytes.
LAYOUTS = {
    "detector": (("frame",), ("boxes", "scores")),
    "depth": (("frame",), ("depth", "walk", "pitch")),
    "sight": (("frame", "band"), ("boxes", "scores", "depth", "walk", "pitch")),
    "refiner": (("crops", "proposals"), ("boxes", "scores")),
    "sparks": (("patches", "places"), ("protected",)),
    "ace": (("features", "state"), ("logits", "next_state")),
    **dict.fromkeys(Q_NETWORKS, (("frame", "status", "state"), ("q", "next_state"))),
}
JOINT_NETWORKS = ("sight", "refiner")  # The second is optional.
SEPARATE_NETWORKS = ("detector", "depth")  # Together they do the work of a sight network.

RPNMINI = "rpnmini"
# Each name's place among the shipped models. The inner folders hold other networks for vision.
SHIPPED_FOLDERS = {"default": "", "fast": "fast", RPNMINI: RPNMINI}

LIMIT_MB = 256
_BORROWED = ("champion", "ace", "sparks")  # A folder that lacks one gets the shipped one.


class Metadata(BaseModel):
    format: int
    network: str
    inputs: dict[str, list[int]]  # Each input and output has its shape. 0 means any size.
    outputs: dict[str, list[int]]
    labels: list[str]  # These are a detector's kinds, or a Q-network's actions.
    # These feature sets follow health and ammunition in a Q-network's `status`. The ace has one.
    senses: list[str] = []
    recipe: dict[str, Any]
    metrics: dict[str, float]


def shipped_models() -> Path:
    return shipped("models")


def models_beside(folder: Path, models: Path | None) -> Path | None:
    """Resolve a model folder's path against this folder. A shipped folder's name stays."""
    if models is None or (
        str(models).lower() in SHIPPED_FOLDERS and not (folder / models).is_dir()
    ):
        return models
    return folder / models


def model_path(folder: Path | str | None, name: str) -> Path:
    found, shipped_folder = _model_folder(folder), shipped_models().absolute()
    path = found / f"{name}.onnx"
    if not path.exists():
        if name in SEPARATE_NETWORKS and (found / "sight.onnx").exists():
            path = shipped_folder / RPNMINI / path.name
        elif name in _BORROWED or found.parent == shipped_folder:
            path = shipped_folder / path.name
    check_file(path, "model", LIMIT_MB)
    return path


def starting_checkpoint(init: Path, network: str) -> Path:
    """Find the file that `--init` means. A shipped folder's name stands for its checkpoint."""
    if init.is_file() or (name := str(init).lower()) not in SHIPPED_FOLDERS:
        return init
    inner = Path("checkpoints", "fast" if name == "fast" else "", f"{network}.safetensors")
    if not (path := shipped_models() / inner).is_file():
        raise BadInput(
            f"--init {init}: this installation has no {inner}. A clone's models/ has all there are"
        )
    return path


def vision_paths(folder: Path | str | None) -> tuple[Path, ...]:
    """Return the folder's sight network, with its refiner if it has one.

    If the folder has a detector or a depth network, that pair is returned instead.
    """
    held = {path.stem for path in _model_folder(folder).glob("*.onnx")}
    if "sight" in held and held.isdisjoint(SEPARATE_NETWORKS):
        return tuple(model_path(folder, name) for name in JOINT_NETWORKS if name in held)
    return tuple(model_path(folder, name) for name in SEPARATE_NETWORKS)


def shipped_folder_with(hashes: Mapping[str, str]) -> str | None:
    """Name the shipped folder, other than the default, whose vision has these SHA-256 hashes."""
    for name in filter(None, SHIPPED_FOLDERS.values()):
        paths = vision_paths(shipped_models() / name)
        if all(has_hash(path, hashes.get(path.name, "")) for path in paths):
            return name
    return None


def has_hash(path: Path, digest: str) -> bool:
    """Whether the file has this SHA-256, or its metadata gives it as that of the same weights."""
    return len(digest) == 64 and (digest == sha256(path) or digest.encode() in path.read_bytes())


def _model_folder(folder: Path | str | None) -> Path:
    if folder is None:
        return shipped_models().absolute()
    if Path(folder).is_dir():
        return Path(folder).absolute()
    if (name := str(folder).lower()) in SHIPPED_FOLDERS:
        return shipped_models().absolute() / SHIPPED_FOLDERS[name]
    raise BadInput(f"there is no model folder {folder}: {', '.join(SHIPPED_FOLDERS)} are shipped")
