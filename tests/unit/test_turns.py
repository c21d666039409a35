"""The order of moves in a lockstep game of several players."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from combobot.engine import turns
from combobot.engine.turns import GuestsTurn, HostsTurn, Lobby


def play(host_tics, guests_tics, slow):
    """Who was ready and who moved, in order. Seat 0 is the host's."""
    lobby, events = Lobby.on_free_ports(len(guests_tics)), []
    seats = [HostsTurn(lobby.turn_port, lobby.guests)]
    seats += [GuestsTurn(lobby.turn_port) for _ in guests_tics]

    def sit(seat, tics):
        with closing(seats[seat]) as turn:
            for tic in range(1, tics + 1):
                time.sleep(0.02 * (seat == slow))
                events.append((tic, "ready", seat))
                turn.wait(tic)
                events.append((tic, "moved", seat))

    with ThreadPoolExecutor(len(seats)) as threads:
        list(threads.map(sit, range(len(seats)), (host_tics, *guests_tics)))
    return events


def test_nobody_moves_before_all_are_ready(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_S", 60)
    for slow in range(3):
        events = play(3, (3, 3), slow)
        for tic in (1, 2, 3):
            steps = [step for when, step, _ in events if when == tic]
            assert steps == ["ready"] * 3 + ["moved"] * 3


def test_the_others_play_on_when_a_guest_has_left(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_S", 0.1)
    events = play(12, (1, 12), slow=None)
    assert {(12, "moved", 0), (12, "moved", 2)} <= set(events)
