"""Commands that need an optional part of the package say how to install it."""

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
