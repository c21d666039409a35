"""A shard holds one game's engine-labelled frames, as a folder that loads without pickle.

`frames.npy` is memory-mapped, so a data set may be far larger than memory.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from combobot.world.errors import BadInput
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Frame
from combobot.world.scene import Truth

FORMAT = 1
Split = Literal["train", "check"]


class ShardWriter:
    def __init__(self, folder: Path, frames: int) -> None:
        self._folder = folder
        self._frames = np.lib.format.open_memmap(
            folder / "frames.npy", "w+", np.uint8, (frames, FRAME_HEIGHT, FRAME_WIDTH, 3)
        )
        self._truths: list[Truth] = []

    @property
    def full(self) -> bool:
        return len(self._truths) == len(self._frames)

    def add(self, frame: Frame, truth: Truth) -> None:
        self._frames[len(self._truths)] = frame
        self._truths.append(truth)

    def finish(self, map_key: str, split: Split, seed: int | None) -> None:
        self._frames.flush()
        boxes = [(index, box) for index, truth in enumerate(self._truths) for box in truth.boxes]
        np.savez_compressed(
            self._folder / "labels.npz",
            depth=np.stack([truth.depth for truth in self._truths]),
            box_frame=np.array([index for index, _ in boxes], np.int32),
            box_kind=np.array([box.kind for _, box in boxes], np.str_),
            box=np.array([(b.x, b.y, b.width, b.height) for _, b in boxes], np.int16).reshape(
                -1, 4
            ),
        )
        about = {"format": FORMAT, "map": map_key, "split": split, "seed": seed}
        (self._folder / "shard.json").write_text(json.dumps(about))


@dataclass(frozen=True)
class Shard:
    map_key: str
    split: Split
    frames: NDArray[np.uint8]  # frames x height x width x 3
    depth: NDArray[np.float32]  # frames x 3 x 6, in map units
    box_frame: NDArray[np.int32]  # for each box, the index of its frame, ascending
    box_kind: NDArray[np.str_]
    box: NDArray[np.int16]  # boxes x (x, y, width, height)

    @classmethod
    def open(cls, folder: Path) -> "Shard":
        try:
            about = json.loads((folder / "shard.json").read_text())
            if about["format"] != FORMAT:
                raise ValueError(
                    f"it has format {about['format']}, and this release reads {FORMAT}"
                )
            with np.load(folder / "labels.npz") as labels:
                arrays = {key: labels[key] for key in ("depth", "box_frame", "box_kind", "box")}
            frames = np.asarray(np.load(folder / "frames.npy", mmap_mode="r"))
            frames = frames[: len(arrays["depth"])]
            return cls(about["map"], about["split"], frames, **arrays)
        except Exception as error:  # numpy and zipfile raise a dozen kinds on a damaged file
            raise BadInput(f"cannot read the shard {folder}: {error}") from None

    def boxes_of(self, frame: int) -> slice:
        return slice(*self.box_frame.searchsorted(np.array((frame, frame + 1), np.int32)))


def open_shards(folder: Path) -> tuple[list[Shard], list[Shard]]:
    """A data set's shards to train on and to check on. No map is in both."""
    shards = [Shard.open(path.parent) for path in sorted(folder.glob("[!.]*/shard.json"))]
    trained = {shard.map_key for shard in shards if shard.split == "train"}
    if not trained:
        raise BadInput(f"{folder} holds no training frames: run `bot collect --out {folder}`")
    return (
        [shard for shard in shards if shard.split == "train"],
        [shard for shard in shards if shard.map_key not in trained],
    )


def describe(shards: list[Shard]) -> dict[str, int]:
    """What a recipe records of its data."""
    return {
        "maps": len({shard.map_key for shard in shards}),
        "frames": sum(len(shard.frames) for shard in shards),
        "boxes": sum(len(shard.box) for shard in shards),
    }
