"""The clock of a guest's engine, kept just ahead of the host's. It runs as a script of its own.

An asynchronous engine makes a move at each tick of its clock, and runs a tic once it has everyone's
move. If its clock is behind the host's, moves queue up, and each one in the queue is a tic of lag.
If its clock is ahead, it spins until the host's move comes. So the best clock is barely ahead.

The engine counts SIGALRM, from whoever sends it. A separate process sends it, so that a slow or
frozen agent holds nobody up. For each frame, standard input gets one byte: the lag in tics.
"""

import os
import select
import signal
import sys
import time
from contextlib import suppress

NO_TIMER_TICRATE = 2_000_000  # The engine rounds a tic to 0 microseconds, which stops its timer.
LEAST_LAG_TICS = 2

# A tick should come this long before its frame, which covers the drawing and the scheduler's
# delays. The lead grows while the lag is too long, and shrinks slowly while it is not.
LEAST_LEAD_S, MOST_LEAD_S = 0.0025, 0.008
LEAD_GROWTH_S, LEAD_DECAY_S = 20e-6, 2e-6
# One frame moves the clock by at most these shares of a tic. A late frame may be another player's
# fault, so the clock follows the earliest frames.
HURRY, LINGER = 0.03, 0.003
LEAVING_S = 3.0  # The engine needs a few ticks to leave a match in good order.


class Metronome:
    def __init__(self, tic_s: float, now_s: float) -> None:
        self.due_s = self._ticked_s = now_s
        self._tic_s = tic_s
        self._lead_s = LEAST_LEAD_S

    def ticked(self, now_s: float) -> None:
        """Like the engine's own timer, it drops the ticks that a stall has passed over."""
        self._ticked_s = now_s
        self.due_s += self._tic_s * (1 + max(0.0, now_s - self.due_s) // self._tic_s)

    def frame_came(self, now_s: float, lag_tics: int) -> None:
        self._lead_s += LEAD_GROWTH_S if lag_tics > LEAST_LAG_TICS else -LEAD_DECAY_S
        self._lead_s = min(max(self._lead_s, LEAST_LEAD_S), MOST_LEAD_S, self._tic_s / 2)
        spare_s = now_s - self._ticked_s - self._lead_s
        self.due_s += min(max(spare_s, -HURRY * self._tic_s), LINGER * self._tic_s)


def beat(engine_pid: int, ticrate: int) -> None:
    """Tick until the engine is gone. If its player goes first, have it leave the match."""
    clock, frames, end_s = Metronome(1 / ticrate, time.monotonic()), [sys.stdin], float("inf")
    while clock.due_s < end_s:
        if not select.select(frames, [], [], max(0.0, clock.due_s - time.monotonic()))[0]:
            os.kill(engine_pid, signal.SIGALRM)
            clock.ticked(time.monotonic())
        elif lags := os.read(sys.stdin.fileno(), 4096):
            clock.frame_came(time.monotonic(), lags[-1])
        else:
            os.kill(engine_pid, signal.SIGTERM)
            frames, end_s = [], clock.due_s + LEAVING_S


if __name__ == "__main__":
    # Whoever ends all our processes at once must not stop the clock before the engine has left.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ProcessLookupError):
        beat(*map(int, sys.argv[1:]))
