"""An H.264 MP4 of the overlay, written in fragments so that a killed one still plays."""

from fractions import Fraction
from typing import BinaryIO

import av
import cv2

from combobot.view.overlay import HEIGHT, WIDTH
from combobot.world.observation import TICS_PER_SECOND, Frame

_FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
# The video shares its processor with the player, so speed counts for more than size.
_ENCODER = {"preset": "ultrafast", "tune": "zerolatency", "crf": "27", "threads": "1"}


class Video:
    def __init__(self, file: BinaryIO) -> None:
        # Given a name and not a file, FFmpeg would read a prefix such as `tcp:` as a protocol.
        self._file = file
        self._container = av.open(self._file, "w", "mp4", options=_FRAGMENTED)
        self._stream = self._container.add_stream("libx264", TICS_PER_SECOND, _ENCODER)
        codec = self._stream.codec_context
        codec.width, codec.height, codec.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        codec.gop_size = TICS_PER_SECOND
        self._tic: int | None = None
        self._time = -1

    def show(self, picture: Frame, tic: int) -> None:
        """A picture stays for as long as the tics after it are missing."""
        self._time += 1 if self._tic is None else max(1, tic - self._tic)
        self._tic = tic
        planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420).astype("uint8", copy=False)
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        frame.pts, frame.time_base = self._time, Fraction(1, TICS_PER_SECOND)
        self._container.mux(self._stream.encode(frame))
        self._file.flush()

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode())
