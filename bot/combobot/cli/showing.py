"""`--video`, `--record` and `--watch`, for the commands that play."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from combobot.engine.process.parent import Tap


@contextmanager
def outputs(video: Path | None, record: Path | None, watch: bool) -> Iterator[Tap | None]:
    """Yield the function that receives each tic of our player, or None if nobody is watching."""
    if video is None and record is None and not watch:
        yield None
        return
    from combobot.view.outputs import BackgroundOutputs, Destinations

    with BackgroundOutputs(Destinations(video, record, watch)) as writer:
        yield writer.offer
