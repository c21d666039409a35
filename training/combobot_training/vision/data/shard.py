"""A shard holds one game's engine-labelled frames, as a folder that loads without pickle.

The engine draws with 256 colours, so a pixel is stored as one byte. `frames.npy` and
`bands.npy` are memory-mapped, so a data set may be far larger than memory. Version 1 has no bands,
and does not say who is protected.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.support import formats
from combobot.support.errors import BadInput
from combobot.world.detections import Truth
from combobot.world.observation import (
    BAND_SHAPE,
    FRAME_HEIGHT,
    FRAME_WIDTH,
    Frame,
    Observation,
    Rendering,
)

COLOURS = 256
UNKNOWN = -1  # Without particles, a frame does not show who is protected.
Split = Literal["train", "check"]


class Palette:
    """Numbers colours as they appear. Past the 256th, a colour becomes its nearest."""

    def __init__(self) -> None:
        self.colours = np.zeros((COLOURS, 3), np.uint8)
        self._count = 0
        # Each colour has its number plus one, or 0 if new.
        self._numbers = np.zeros(1 << 24, np.uint16)

    def numbered(self, frame: Frame) -> NDArray[np.uint8]:
        keys = cv2.cvtColor(frame, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0] & 0xFFFFFF
        numbers = self._numbers.take(keys)
        if not numbers.all():
            for key in np.unique(keys[numbers == 0]).tolist():
                self._numbers[key] = 1 + self._add(np.array(list(key.to_bytes(3, "little"))))
            numbers = self._numbers.take(keys)
        return np.asarray(numbers - 1, np.uint8)

    def _add(self, colour: NDArray[np.int64]) -> int:
        if self._count == COLOURS:
            return int(np.square(self.colours - colour).sum(1).argmin())
        self.colours[self._count] = colour
        self._count += 1
        return self._count - 1


class ShardWriter:
    def __init__(self, folder: Path, frames: int, rendering: Rendering) -> None:
        def pictures(name: str, *shape: int) -> np.memmap:
            return np.lib.format.open_memmap(folder / name, "w+", np.uint8, (frames, *shape))

        self._folder = folder
        self._frames = pictures("frames.npy", FRAME_HEIGHT, FRAME_WIDTH)
        self._bands = pictures("bands.npy", *BAND_SHAPE[:2]) if rendering.sharp else None
        self._shows_protection = "particles" in rendering.extras
        self._palette = Palette()
        self._truths: list[Truth] = []

    def __len__(self) -> int:
        return len(self._truths)

    def add(self, observation: Observation, truth: Truth) -> None:
        self._frames[len(self)] = self._palette.numbered(observation.frame)
        if self._bands is not None and observation.band is not None:
            self._bands[len(self)] = self._palette.numbered(observation.band)
        self._truths.append(truth)

    def finish(self, map_key: str, split: Split, seed: int | None, contents: str = "") -> None:
        """`contents` is a hash of the map, which tells whether it has been edited since."""
        self._frames.flush()
        if self._bands is not None:
            self._bands.flush()
        spaces = [truth.space for truth in self._truths]
        boxes = [box for truth in self._truths for box in truth.boxes]
        counts = [len(truth.boxes) for truth in self._truths]
        np.savez_compressed(
            self._folder / "labels.npz",
            palette=self._palette.colours,
            depth=np.stack([space.depth for space in spaces]),
            walk=np.stack([space.walk for space in spaces]),
            pitch=np.array([space.pitch_deg for space in spaces], np.float32),
            box_frame=np.arange(len(counts), dtype=np.int32).repeat(counts),
            box_kind=np.array([box.kind for box in boxes], np.str_),
            box=np.array([(b.x, b.y, b.width, b.height) for b in boxes], np.float32).reshape(-1, 4),
            box_depth=np.array([box.depth_units for box in boxes], np.float32),
            box_protected=np.array(
                [box.protected if self._shows_protection else UNKNOWN for box in boxes], np.int8
            ),
        )
        about = {"map": map_key, "split": split, "seed": seed, "map_contents": contents}
        formats.SHARD.write(self._folder / "shard.json", about)


@dataclass(frozen=True)
class Shard:
    map_key: str
    split: Split
    frames: NDArray[np.uint8]  # The shape is frames x height x width. Each value is a palette row.
    bands: NDArray[np.uint8] | None  # Each frame has one, if the engine drew at twice its size.
    palette: NDArray[np.uint8]  # The shape is 256 x RGB.
    depth: NDArray[np.float32]  # The shape is frames x 3 x 6, in map units.
    walk: NDArray[np.float32]  # The shape is frames x 40, in map units.
    pitch: NDArray[np.float32]  # It is in degrees.
    box_frame: NDArray[np.int32]  # Each box has the index of its frame, in ascending order.
    box_kind: NDArray[np.str_]
    box: NDArray[np.float32]  # Each row is x, y, width and height, in the frame's pixels.
    box_depth: NDArray[np.float32]
    box_protected: NDArray[np.int8]  # Each is 1, 0 or UNKNOWN.

    @classmethod
    def open(cls, folder: Path) -> "Shard":
        try:
            about = json.loads((folder / "shard.json").read_text())
            formats.SHARD.check(about["format"], folder)
            with np.load(folder / "labels.npz") as labels:
                arrays = dict(labels)
            if about["format"] == 1:
                arrays["box"] = arrays["box"].astype(np.float32)
                arrays["box_protected"] = np.full(len(arrays["box"]), UNKNOWN, np.int8)

            def pictures(name: str) -> NDArray[np.uint8]:
                return np.asarray(np.load(folder / name, mmap_mode="r"))[: len(arrays["depth"])]

            bands = pictures("bands.npy") if (folder / "bands.npy").exists() else None
            return cls(about["map"], about["split"], pictures("frames.npy"), bands, **arrays)
        except BadInput:
            raise
        except Exception as error:  # A damaged file makes numpy and zipfile raise a dozen kinds.
            raise BadInput(f"cannot read the shard {folder}: {error}") from None

    def frame(self, index: int) -> Frame:
        return painted(self.frames[index], self.palette)

    def band(self, index: int) -> Frame | None:
        return None if self.bands is None else painted(self.bands[index], self.palette)

    def boxes_of(self, frame: int) -> slice:
        return slice(*self.box_frame.searchsorted(np.array((frame, frame + 1), np.int32)))

    def kind_numbers(self, kinds: Sequence[str]) -> NDArray[np.int64]:
        """Return each box's place among these kinds, or -1 if it is of another."""
        return np.array([kinds.index(k) if k in kinds else -1 for k in self.box_kind.tolist()], int)


def recorded_contents(folder: Path) -> str:
    """Return the hash of a shard's map. An older shard has none, and `open` names a damaged one."""
    with suppress(OSError, ValueError, AttributeError):
        return str(json.loads((folder / "shard.json").read_text()).get("map_contents", ""))
    return ""


def frame_bytes(rendering: Rendering) -> int:
    return FRAME_HEIGHT * FRAME_WIDTH + rendering.sharp * BAND_SHAPE[0] * BAND_SHAPE[1]


def painted(pixels: NDArray[np.uint8], palette: NDArray[np.uint8]) -> Frame:
    return np.asarray(cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), palette[None]))


def find_shards(folder: Path) -> list[Shard]:
    return [Shard.open(path.parent) for path in sorted(folder.glob("[!.]*/shard.json"))]


def open_shards(folder: Path) -> tuple[list[Shard], list[Shard]]:
    """Return a data set's shards to train on and those to check on. No map is in both."""
    shards = find_shards(folder)
    trained = {shard.map_key for shard in shards if shard.split == "train"}
    if not trained:
        raise BadInput(f"{folder} holds no training frames: run `bot collect --out {folder}`")
    return (
        [shard for shard in shards if shard.split == "train"],
        [shard for shard in shards if shard.map_key not in trained],
    )


def describe(shards: list[Shard]) -> dict[str, int]:
    """Return what a recipe records about its data."""
    return {
        "maps": len({shard.map_key for shard in shards}),
        "frames": sum(len(shard.frames) for shard in shards),
        "boxes": sum(len(shard.box) for shard in shards),
    }
