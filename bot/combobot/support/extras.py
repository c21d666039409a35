"""Commands that need an optional part of the package, or a display, say what is missing."""

import os
import sys
from importlib.util import find_spec

from combobot.support.errors import BadInput

_MODULES = {
    "sandbox": ("numba",),
    "train": (
        *("torch", "onnx", "onnxscript", "safetensors", "tensorboard", "matplotlib", "sklearn"),
        "numba",
    ),
    "train-cuda": ("numba_cuda",),
    "cluster": ("distributed",),
    "multiagent": ("pettingzoo",),
    "tune": ("cmaes",),
    "video": ("av",),
}


def require_extra(extra: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise BadInput(
            f"this needs the `{extra}` extra ({missing[0]} is missing): "
            f"in combobot's source folder, run pip install '.[{extra}]'"
        )


def require_display(wanted_by: str) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise BadInput(f"{wanted_by} needs a display, and DISPLAY is not set")
