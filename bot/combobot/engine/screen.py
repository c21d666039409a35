"""Turning the engine's screen, of any size and pixel format, into what the agent reads."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from combobot.support.errors import BadInput
from combobot.world.observation import (
    BAND_HEIGHT,
    BAND_TOP,
    FRAME_HEIGHT,
    FRAME_WIDTH,
    Frame,
    Rendering,
)

PIXEL_FORMATS = ("RGB24", "BGR24", "CRCGCB")


@dataclass(frozen=True)
class Screen:
    width: int
    height: int
    pixel_format: str
    squeezed: bool = False  # It shows the whole view of a 16:9 screen, whatever its own shape.

    def __post_init__(self) -> None:
        if self.pixel_format not in PIXEL_FORMATS:
            raise BadInput(
                f"the agent cannot read the screen format {self.pixel_format}: "
                f"choose {', '.join(PIXEL_FORMATS)}"
            )
        if 3 * self.width != 4 * self.height and 9 * self.width != 16 * self.height:
            raise BadInput(
                f"the agent reads a 4:3 or 16:9 screen, and {self.width}x{self.height} is neither"
            )

    @classmethod
    def of(cls, rendering: Rendering) -> "Screen":
        if rendering.rough:
            return cls(160, 120, "RGB24", squeezed=True)
        return cls(rendering.scale * FRAME_WIDTH, rendering.scale * FRAME_HEIGHT, "RGB24")

    def frame(self, buffer: NDArray[np.uint8]) -> Frame:
        if (self.width, self.height, self.pixel_format) == (FRAME_WIDTH, FRAME_HEIGHT, "RGB24"):
            return buffer
        if self.squeezed:
            size = FRAME_WIDTH, FRAME_HEIGHT
            return np.asarray(cv2.resize(buffer, size, interpolation=cv2.INTER_NEAREST))
        return self._part(buffer, 0, FRAME_HEIGHT, scale=1)

    def band(self, buffer: NDArray[np.uint8]) -> Frame | None:
        """The middle rows at twice a frame's resolution, unless the frame shows all there is."""
        return self._part(buffer, BAND_TOP, BAND_HEIGHT, 2) if self.height > FRAME_HEIGHT else None

    def _part(self, buffer: NDArray[np.uint8], top: int, height: int, scale: int) -> Frame:
        """The engine shows the same height of the world at both shapes, and less width at 4:3.

        So a 4:3 picture is scaled to our height and centred, which keeps every bearing right.
        The networks learnt on unfiltered pixels, so nothing is smoothed. As in the engine, a pixel
        is sampled at the middle of its left edge.
        """
        middles = (np.arange(scale * top, scale * (top + height)) + 0.5) / scale
        rows = (middles * self.height / FRAME_HEIGHT).astype(int)
        planes = self.pixel_format == "CRCGCB"
        picture = cv2.merge(list(buffer[:, rows])) if planes else buffer[rows]
        width = scale * FRAME_HEIGHT * self.width // self.height
        picture = cv2.resize(picture, (width, len(rows)), interpolation=cv2.INTER_NEAREST)
        if self.pixel_format == "BGR24":
            picture = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
        margin = (scale * FRAME_WIDTH - width) // 2
        return np.asarray(cv2.copyMakeBorder(picture, 0, 0, margin, margin, cv2.BORDER_REPLICATE))
