"""Commands that need an optional part of the package say how to install it."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from combobot.jobs.cores import usable_cores
from combobot.world.errors import BadInput

if TYPE_CHECKING:
    from combobot.jobs.executor import Executor

_MODULES = {
    "train": ("torch", "onnx", "onnxscript", "safetensors", "tensorboard", "matplotlib"),
    "cluster": ("distributed",),
    "tune": ("cmaes",),
    "video": ("av",),
}


def require_extra(extra: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise BadInput(
            f"this needs the `{extra}` extra ({missing[0]} is missing): "
            f"in combobot's source folder, run pip install '.[{extra}]'"
        )


def open_executor(workers: int | None, cluster: str | None, per_core: float = 1.0) -> "Executor":
    """The local pool, or with an address the `cluster` extra's executor."""
    if cluster is None:
        from combobot.jobs.executor import Executor

        return Executor(workers or max(1, int(per_core * usable_cores())))
    require_extra("cluster")
    from combobot.jobs.cluster import ClusterExecutor

    return ClusterExecutor(cluster, workers)
