"""The engine's "Out of sync with" banner, which is the only sign that a peer has another WAD.

It is drawn in the font of the game's art, so we look for what it is in every font: one line of
green strokes, centred at the screen's top edge, that stays the same.
"""

import numpy as np
from numpy.typing import NDArray

from combobot.world.observation import Frame

_LINE_ROWS = 14  # No font is taller, and nothing green may lie in the rows just below it.
_CLEAR_ROWS = 4
_GREEN_MARGIN = 40
_LEAST_WIDTH = 60
_MOST_OFF_CENTRE = 8  # The last character may be narrower than its place.
_LEAST_STROKES = 12  # So many separate strokes cross each of the lettering's rows.
_LEAST_ROWS = 4
_LEAST_COVER = 0.5  # This share of the line's columns holds a stroke.


class BannerWatch:
    def __init__(self) -> None:
        self._line: NDArray[np.bool_] | None = None

    def sees_it(self, screen: Frame) -> bool:
        """Scenery hardly ever looks like a line of text, and then not twice in the same way."""
        red, green, blue = screen[: _LINE_ROWS + _CLEAR_ROWS].astype(np.int16).transpose(2, 0, 1)
        lit = green - np.maximum(red, blue) > _GREEN_MARGIN
        if not _is_a_line(lit):
            return False
        before, self._line = self._line, lit
        return before is not None and np.array_equal(before, lit)


def _is_a_line(lit: NDArray[np.bool_]) -> bool:
    columns = np.flatnonzero(lit.any(axis=0))
    if lit[_LINE_ROWS:].any() or not columns.size:
        return False
    left, right = int(columns[0]), int(columns[-1]) + 1
    strokes = (lit[:, 1:] > lit[:, :-1]).sum(axis=1)
    return bool(
        right - left >= _LEAST_WIDTH
        and abs(left + right - lit.shape[1]) <= _MOST_OFF_CENTRE
        and columns.size >= _LEAST_COVER * (right - left)
        and (strokes >= _LEAST_STROKES).sum() >= _LEAST_ROWS
    )
