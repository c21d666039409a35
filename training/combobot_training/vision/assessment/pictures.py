"""The detector's curves, and a contact sheet of its worst errors."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from combobot.support.files import replacing, write_atomically
from combobot.world.observation import Frame
from combobot_training.vision.scoring import Case, Tally

TILE_PX = 120
COLUMNS = 10
ROWS = 3  # The sheet has this many rows of false alarms, then as many of misses.
SAME_EVENT_FRAMES = 10
_TRUE, _FOUND = (0, 255, 0), (255, 60, 60)


def draw_curves(tallies: Mapping[str, Tally], path: Path) -> None:
    figure = Figure(figsize=(6, 4), layout="tight")
    axes = figure.subplots()
    for name, tally in tallies.items():
        label = f"{name}: {tally.log_average_miss_rate():.1%}"
        alarms, misses = tally.curve()
        axes.step([*alarms, max(1.0, alarms[-1])], [*misses, misses[-1]], where="post", label=label)
    axes.set(xscale="log", yscale="log", xlim=(0.001, 1), ylim=(0.01, 1))
    axes.set(xlabel="false alarms a frame", ylabel="miss rate")
    axes.grid(which="both", alpha=0.3)
    axes.legend(title="log-average miss rate")
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=90)


def draw_errors(tally: Tally, path: Path) -> None:
    """Draw the surest false alarms in red above, and the largest misses in green below."""
    alarms = sorted(tally.alarms, key=lambda case: -case.score)
    missed = sorted((c for c in tally.truths if not c.score), key=lambda case: -case.box[3])
    sheet = np.zeros((2, ROWS * COLUMNS, TILE_PX, TILE_PX, 3), np.uint8)
    for half, cases in zip(sheet, (alarms, missed), strict=True):
        for tile, case in zip(half, _distinct(cases), strict=False):
            tile[:] = _tile(case)
    rows = sheet.reshape(2 * ROWS, COLUMNS, TILE_PX, TILE_PX, 3).swapaxes(1, 2)
    picture = rows.reshape(2 * ROWS * TILE_PX, COLUMNS * TILE_PX, 3)
    write_atomically(path, cv2.imencode(path.suffix, picture[..., ::-1])[1].tobytes())


def _distinct(cases: Sequence[Case]) -> Iterator[Case]:
    events = set()
    for case in cases:
        event = id(case.answer.shard), case.answer.index // SAME_EVENT_FRAMES
        if event not in events:
            events.add(event)
            yield case


def _tile(case: Case) -> Frame:
    answer = case.answer
    zoom = TILE_PX / max(32.0, 1.8 * float(case.box[2:].max()))
    shift = TILE_PX / 2 - zoom * (case.box[:2] + case.box[2:] / 2)
    placing = np.column_stack((zoom * np.eye(2), shift + (zoom - 1) / 2))
    bright = (255 * (answer.shard.frame(answer.index) / 255) ** 0.7).astype(np.uint8)
    tile = cv2.warpAffine(bright, placing, (TILE_PX, TILE_PX), flags=cv2.INTER_NEAREST)
    sure = answer.scores >= (case.score or 0.2)
    for boxes, colour in ((answer.truth, _TRUE), (answer.boxes[sure], _FOUND)):
        for box in boxes:
            cv2.rectangle(tile, (zoom * box + (*shift, 0, 0)).round().astype(int).tolist(), colour)
    note = f"{case.score:.2f}" if case.score else f"{case.box[3]:.0f} px"
    cv2.putText(tile, note, (2, 11), cv2.FONT_HERSHEY_PLAIN, 0.8, (255, 255, 255))
    return np.asarray(tile)
