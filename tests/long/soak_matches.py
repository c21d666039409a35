"""Many short refereed matches, each with a rival that commits a fault.

A match passes if our player finishes it in sync and without a forfeit, the rival forfeits exactly
if it should, nothing hangs, and nothing is left behind.
"""

import argparse
import json
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Harness

LIMIT_S = 120  # A match that takes longer has hung.
# A fault in a match comes at the first tic or soon after, and only counts 2 s before the end.
MINUTES = 0.06
RIVAL = """
import os, signal, sys, threading, time, psutil, vizdoom
def engine():
    while not psutil.Process().children():
        time.sleep(0.01)
    return psutil.Process().children()[0]
def flood():
    while True:
        print(1000 * "x")
def play(tics=10**6):
    game.init()
    for _ in range(tics):
        if not game.is_episode_finished():
            game.advance_action()
game = vizdoom.DoomGame()
"""
# Each fault has the rest of the rival's script, and whether it forfeits.
FAULTS = {
    "crashes at once": ("sys.exit(3)", True),
    "never joins": ("time.sleep(600)", True),
    "dies while joining": (
        "threading.Thread(target=game.init).start(); engine(); time.sleep({wait}); os._exit(3)",
        True,
    ),
    "script dies": ("play({tics}); os._exit(3)", True),
    "engine is killed": ("play({tics}); engine().kill(); os._exit(3)", True),
    "leaves": ("play({tics}); game.close()", True),
    "hangs": ("play({tics}); engine().suspend(); time.sleep(600)", True),
    "pauses": (
        "play({tics}); engine().suspend(); time.sleep(1); engine().resume(); time.sleep(600)",
        False,
    ),
    "prints without end": ("threading.Thread(target=flood).start(); play(); game.close()", False),
    "ignores SIGTERM": (
        "signal.signal(signal.SIGTERM, signal.SIG_IGN); play(); game.close(); time.sleep(600)",
        False,
    ),
}
RULES = ((), ("--teams", 2), ("--respawn-delay", 0, "--map", "map01"))


def play(number):
    """Return the match's fault, and whether it went wrong."""
    fault = list(FAULTS)[number % len(FAULTS)]
    script, forfeits = FAULTS[fault]
    variant = number // len(FAULTS)
    script = RIVAL + script.format(tics=2 * (variant % 10), wait=0.1 * (variant % 10))
    flags = ["--minutes", MINUTES, "--bots", 2, *RULES[variant % len(RULES)]]
    if fault == "never joins":
        flags += ["--timeout", 10]  # Our own player must load and join in this time too.
    with tempfile.TemporaryDirectory() as folder, Harness(Path(folder)) as box:
        (box.cwd / "rival.py").write_text(script)
        run = box.bot(
            "match", *flags, "--player", shlex.join([sys.executable, "rival.py"]), "--json"
        )
        try:
            players = run.result(limit_s=LIMIT_S)["players"]
            by_kind = {player["kind"]: player for player in players}
            ours, rival = by_kind["combobot"], by_kind["command"]
            assert ours["forfeit"] is None and ours["report"]["ended"] == "finished", ours
            assert not ours["report"]["out_of_sync"] and len(players) == 4, players
            assert bool(rival["forfeit"]) == forfeits, rival
            box.assert_clean()
        except Exception as error:
            print(f"match {number} ({fault}) failed: {error!r} {run.err[-300:]}", flush=True)
            return fault, True
    return fault, False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--only", type=int, nargs="+", help="play the matches with these numbers")
    parser.add_argument("--workers", type=int, default=4)
    flags = parser.parse_args()
    with ThreadPoolExecutor(flags.workers) as pool:
        faults, failed = zip(*pool.map(play, flags.only or range(flags.matches)), strict=True)
    print(json.dumps({"matches": len(faults), "failed": sum(failed), "faults": Counter(faults)}))
    sys.exit(any(failed))


if __name__ == "__main__":
    main()
