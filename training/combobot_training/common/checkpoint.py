"""A run's one file: safetensors with the recipe, and the optimiser's state until it is finished."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import safetensors.torch
import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor, nn

from combobot.support import formats
from combobot.support.errors import BadInput
from combobot.support.files import check_file, write_atomically
from combobot.support.locks import lock_until_exit
from combobot_training.common.resuming import require_same

LIMIT_MB = 2048
Settings = TypeVar("Settings")


def checkpoint_path(folder: Path, network: str) -> Path:
    return folder / f"{network}.safetensors"


def snapshot_path(folder: Path, network: str, cycle: int) -> Path:
    return folder / f"{network}-snapshot-{cycle:03}.safetensors"


def milestone_path(folder: Path, network: str, games: int) -> Path:
    return folder / f"{network}-after-{games:07}.safetensors"


def find_snapshots(folder: Path, network: str) -> list[Path]:
    """Return the network's snapshots, the oldest first."""
    return sorted(folder.glob(f"{network}-snapshot-*.safetensors"))


@dataclass
class Checkpoint:
    network: str  # It names the kind of network, such as "detector".
    recipe: dict[str, Any]  # It holds the settings, the seed, and what was trained on.
    step: int = 0
    finished: bool = False
    metrics: dict[str, float] = field(default_factory=dict)
    tensors: dict[str, Tensor] = field(default_factory=dict)  # Keys are "<part>/<name>".

    @classmethod
    def load(cls, path: Path, network: str) -> "Checkpoint":
        check_file(path, "checkpoint", LIMIT_MB)
        try:
            with safetensors.safe_open(path, "pt") as file:
                text = (file.metadata() or {}).get("combobot", "")
        except safetensors.SafetensorError:
            text = ""
        complaint = "is damaged, or is not a combobot checkpoint"
        with formats.CHECKPOINT.reading(text, path, complaint) as about:
            del about["format"]
            if about["network"] != network:
                raise BadInput(f"{path} holds the {about['network']} network, not the {network}")
            return cls(**about, tensors=safetensors.torch.load(path.read_bytes()))

    @classmethod
    def resume_or_start(
        cls, folder: Path, network: str, settings: Any, inputs: dict[str, object]
    ) -> "Checkpoint":
        """Resume the folder's run, or start one. A run with another recipe is never overwritten.

        The settings' class may name in `BUDGET` those that say how long to train. With more of one
        of these, the run goes on, even if it had finished.
        """
        path = checkpoint_path(folder, network)
        lock_until_exit(folder / f".{network}.lock", f"run that trains the {network}")
        recipe = _plain({**asdict(settings), **inputs})
        if not path.exists():
            return cls(network, recipe)
        found = cls.load(path, network)
        found.recipe |= _plain(asdict(found.settings(type(settings))))
        for key in getattr(settings, "BUDGET", ()):
            if recipe[key] > found.recipe[key]:
                found.recipe[key], found.finished = recipe[key], False
        require_same(path, found.recipe, recipe)
        found.recipe |= recipe
        return found

    def settings(self, kind: type[Settings]) -> Settings:
        """Return the recipe's settings. Any that were added since it was written get defaults."""
        try:
            return TypeAdapter(kind).validate_python(self.recipe)
        except ValidationError:
            raise BadInput(f"the {self.network} checkpoint's recipe is damaged") from None

    def design(self, kind: type[Settings]) -> Settings:
        return replace(self, recipe=self.recipe["design"]).settings(kind)

    def save(self, folder: Path) -> None:
        self.save_as(checkpoint_path(folder, self.network))

    def save_as(self, path: Path) -> None:
        about = {
            "format": formats.CHECKPOINT.version,
            **{k: v for k, v in vars(self).items() if k != "tensors"},
        }
        content = safetensors.torch.save(self.tensors, {"combobot": json.dumps(about)})
        write_atomically(path, content)

    def has(self, part: str) -> bool:
        return bool(self._part(part))

    def keep(self, part: str, module: nn.Module) -> None:
        for name, tensor in module.state_dict().items():
            self.tensors[f"{part}/{name}"] = tensor.detach().cpu().contiguous().clone()

    def restore(self, part: str, module: nn.Module, partly: bool = False) -> None:
        tensors, own = self._part(part), module.state_dict()
        if partly:
            tensors = own | {
                k: v for k, v in tensors.items() if k in own and v.shape == own[k].shape
            }
        try:
            module.load_state_dict(tensors)
        except RuntimeError:
            raise BadInput(f"the {self.network} checkpoint has layers of other shapes") from None

    def keep_optimiser(self, part: str, optimiser: torch.optim.Optimizer) -> None:
        for index, state in optimiser.state_dict()["state"].items():
            for name, tensor in state.items():
                self.tensors[f"{part}/{index}.{name}"] = tensor.cpu().contiguous().clone()

    def restore_optimiser(self, part: str, optimiser: torch.optim.Optimizer) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in self._part(part).items():
            index, name = key.split(".", 1)
            state.setdefault(int(index), {})[name] = tensor
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})

    def finish(self, network: nn.Module, metrics: dict[str, float]) -> None:
        """Mark the run as finished, and drop everything but the weights."""
        self.finished, self.metrics, self.tensors = True, metrics, {}
        self.keep("network", network)

    def _part(self, part: str) -> dict[str, Tensor]:
        prefix = f"{part}/"
        return {k.removeprefix(prefix): v for k, v in self.tensors.items() if k.startswith(prefix)}


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(values)))
