"""Where model files lie. This loads no onnxruntime."""

from pathlib import Path

from combobot.world.errors import BadInput
from combobot.world.files import check_file, shipped

LIMIT_MB = 256
_LATER_MODELS = ("champion",)  # a folder from the first release lacks them


def shipped_models() -> Path:
    return shipped("models")


def model_path(folder: Path | str | None, name: str) -> Path:
    if folder is not None and not Path(folder).is_dir():
        raise BadInput(f"there is no model folder {folder}")
    path = Path(folder or shipped_models()).absolute() / f"{name}.onnx"
    if name in _LATER_MODELS and not path.exists():
        path = shipped_models().absolute() / path.name
    check_file(path, "model", LIMIT_MB)
    return path
