"""Many short matches over every kind of host, with a fault in every third.

A match passes if it ends as its fault requires, nothing hangs, and nothing is left behind.

    PYTHONPATH=tests/support python tests/long/soak.py
"""

import argparse
import json
import re
import shlex
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.process.cleanup import all_end, instance_id_of, remove_shared_memory
from harness import OTHER_HOST, RANDOM_PLAYER, Harness, free_port, wait_until
from packs import write_pack


@dataclass(frozen=True)
class Kind:
    host: tuple  # These flags go to `bot host` if `ours`, and else to other_host.py.
    join: tuple = ()
    ours: bool = False
    guests: int = 1
    episodes: int = 1


PACK = ("--wad", "pack.pk3", "--file", "more.wad", "--file", "weak.deh")
KINDS = {
    "competition": Kind((), ours=True),
    "episodes": Kind(("--maps", "map02", "map01"), episodes=2),
    "ticrate": Kind(("--ticrate", 70), ("--ticrate", 70)),
    "synchronous": Kind(("--sync", "--think-ms", 10), ("--sync",)),
    "packet server": Kind(("--args=-netmode 1",), guests=2),
    "teams": Kind(("--teams", 2), ("--team", 0), ours=True),
    "pack rotation": Kind((*PACK, "--map", "map07", "--map", "map09"), PACK, True, episodes=2),
    "referee": None,
}
FAULTS = (
    "host killed",
    "host leaves",
    "host pauses",
    "interrupted",
    "killed",
    "engine killed",
    "starved",
)
RIVAL_CRASH = (
    "import os, vizdoom; g = vizdoom.DoomGame(); g.init(); g.advance_action(9); os._exit(3)"
)


def play_refereed(box, fault):
    """Here the fault is always a rival that crashes."""
    rival = [sys.executable, "-c", RIVAL_CRASH] if fault else RANDOM_PLAYER
    flags = "--minutes", 0.07 if fault else 0.03, "--bots", 2, "--player", shlex.join(rival)
    players = box.bot("match", *flags, "--json").result()["players"]
    (ours,) = (player for player in players if player["kind"] == "combobot")
    assert ours["forfeit"] is None and ours["report"]["ended"] == "finished", ours
    assert fault or not any(player["forfeit"] for player in players), players


def start_host(box, port, kind, tics, guests):
    write_pack(box.cwd)
    if kind.ours:
        return box.host(port, "--players", guests, *kind.host, minutes=tics / 2100)
    flags = "--guests", guests, "--bots", 2, "--tics", tics
    return box.start([*OTHER_HOST, port, *flags, *kind.host])


def play_joined(box, kind, fault):
    port, log = free_port(), box.folder / "debug.log"
    tics = 9000 if fault in ("host killed", "host leaves") else 210 if fault else 63
    host = start_host(box, port, kind, tics, kind.guests)
    words = "join", "--host", f"127.0.0.1:{port}", "--json", "--episodes", kind.episodes, *kind.join
    join = box.bot("--debug-log", log, *words)
    others = [box.bot(*words, "--name", "other") for _ in range(kind.guests - 1)]
    if fault:
        # A synchronous host that leaves in the very first tics counts as lost, not as finished.
        under_way = r"tic ([3-9]\d|\d{3})" if fault == "host leaves" else "tic"
        wait_until(lambda: log.exists() and re.search(under_way, log.read_text()), "the match")
        cause(fault, host, join)
    if fault in ("host killed", "host leaves"):
        # A synchronous host ends its matches by leaving, so that is a normal end.
        normal = fault == "host leaves" and "--sync" in kind.join
        for guest in (join, *others):
            guest.wait(0 if normal else 4)
            assert guest.results()[-1]["ended"] == ("finished" if normal else "host_lost")
        host.process.wait(60)
        return
    status, ended = {
        "interrupted": (130, "interrupted"),
        "killed": (-signal.SIGKILL, None),
        "engine killed": (4, "engine_lost"),
    }.get(fault, (0, "finished"))
    results = join.wait(status).results()
    endings = [result["ended"] for result in results]
    assert endings == [ended] * kind.episodes if status == 0 else ended in (None, *endings), endings
    for other in others:
        other.wait()
    boards = [json.loads(line) for line in host.wait().out.splitlines() if line.startswith("{")]
    assert len(boards) == kind.episodes
    if status == 0 and kind.ours:
        for board, result in zip(boards, results, strict=True):
            frags = {player["name"]: player["frags"] for player in board["players"]}
            assert frags["combobot"] == result["frags"], (board, result)


def cause(fault, host, join):
    if fault in ("host killed", "host leaves"):
        engine = host.engine()
        instance_id = instance_id_of(engine)
        engine.send_signal(signal.SIGKILL if fault == "host killed" else signal.SIGTERM)
        if OTHER_HOST[1] in host.process.cmdline():  # Its litter is not ours.
            all_end([engine], 20)  # A synchronous engine needs its script to take its leave.
            host.process.kill()
            remove_shared_memory(instance_id)
    elif fault in ("host pauses", "starved"):
        process = host.engine() if fault == "host pauses" else join.engine().parent()
        process.suspend()
        time.sleep(1)
        process.resume()
    elif fault == "engine killed":
        join.engine().kill()
    else:
        join.process.send_signal(signal.SIGINT if fault == "interrupted" else signal.SIGKILL)


def play(number):
    """Return the match's kind, its fault, and what went wrong."""
    name = list(KINDS)[number % len(KINDS)]
    fault = FAULTS[number // 3 % len(FAULTS)] if number % 3 == 2 else None
    if fault and name == "referee":
        fault = "rival crashes"
    with tempfile.TemporaryDirectory() as folder, Harness(Path(folder)) as box:
        try:
            if name == "referee":
                play_refereed(box, fault)
            else:
                play_joined(box, KINDS[name], fault)
            box.assert_clean()
        except Exception as error:
            logs = [path.read_text()[-300:] for path in sorted(Path(folder).glob("log*.err"))]
            print(f"match {number} ({name}, {fault}) failed: {error!r} {logs}", flush=True)
            return name, fault, True
    return name, fault, False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--only", type=int, nargs="+", help="play the matches with these numbers")
    parser.add_argument("--workers", type=int, default=2)
    flags = parser.parse_args()
    with ThreadPoolExecutor(flags.workers) as pool:
        kinds, faults, failed = zip(
            *pool.map(play, flags.only or range(flags.matches)), strict=True
        )
    summary = {"kinds": Counter(kinds), "faults": Counter(filter(None, faults))}
    print(json.dumps({"matches": len(kinds), "failed": sum(failed), **summary}))
    sys.exit(any(failed))


if __name__ == "__main__":
    main()
