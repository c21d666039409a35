"""Whether our player disturbs the other guests, over every kind of host in the soak.

Each match is played twice at once: by our player, and by an earlier release's. Both have that
release as a neighbour. It fails if one of our matches is out of sync, or if the neighbour misses
more tics beside us, by Student's 95% interval of the differences.

    PYTHONPATH=tests/support python tests/long/soak_neighbours.py RELEASE/bin/bot
"""

import argparse
import json
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from combobot.arena.evaluation.statistics import estimate
from harness import BOT, Harness, free_port
from soak import KINDS, start_host


def play_refereed(box, player, release, tics):
    saved = box.cwd / "neighbour.json"
    join = '"$0" join --host "$1" --wad "$2" --json > "$3"'
    rival = shlex.join(["sh", "-c", join, release, "{host}", "{wad}", str(saved)])
    flags = "--minutes", tics / 2100, "--bots", 2, "--player", rival, "--json"
    match = box.start([*player, "match", *flags])
    match.process.wait()
    reports = [one["report"] for one in match.results()[0]["players"] if one["report"]]
    return reports, [json.loads(saved.read_text())]


def play_joined(box, kind, player, release, tics):
    host = start_host(box, port := free_port(), kind, tics, guests=2)
    words = "join", "--host", f"127.0.0.1:{port}", "--json", "--episodes", kind.episodes, *kind.join
    guests = box.start([*player, *words]), box.start([release, *words, "--name", "neighbour"])
    for one in (*guests, host):
        one.process.wait(300)
    return [guest.results() for guest in guests]


def play(name, player, release, tics):
    kind = KINDS[name]
    with tempfile.TemporaryDirectory() as folder, Harness(Path(folder)) as box:
        if kind is None:
            own, neighbours = play_refereed(box, player, release, tics)
        else:
            own, neighbours = play_joined(box, kind, player, release, tics // kind.episodes)
    # A synchronous guest of 0.1.0 that leaves first freezes the others, which is no fault of ours.
    must_finish = neighbours if name == "synchronous" else (*own, *neighbours)
    return {
        "finished": all(one["ended"] == "finished" for one in must_finish),
        "out_of_sync": any(one["out_of_sync"] for one in (*own, *neighbours)),
        "lag_tics": own[-1].get("lag_tics"),
        "neighbour_missed": sum(one["missed_tics"] for one in neighbours),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="its `bot` program")
    parser.add_argument("--matches", type=int, default=50)
    parser.add_argument("--tics", type=int, default=280, help="of a match")
    flags = parser.parse_args()
    ours, theirs = [], []
    with ThreadPoolExecutor(2) as pool:
        for number in range(flags.matches):
            name = list(KINDS)[number % len(KINDS)]
            both = [
                pool.submit(play, name, player, flags.release, flags.tics)
                for player in (BOT, [flags.release])
            ]
            ours.append(both[0].result())
            theirs.append(both[1].result())
            print(json.dumps({"kind": name, "ours": ours[-1], "release": theirs[-1]}), flush=True)
    missed = [[one["neighbour_missed"] for one in side] for side in (ours, theirs)]
    more = estimate([beside_us - other for beside_us, other in zip(*missed, strict=True)])
    summary = {
        "matches": len(ours),
        "unfinished": sum(not one["finished"] for one in ours),
        "out_of_sync": sum(one["out_of_sync"] for one in ours),
        "missed_beside_us": sum(missed[0]),
        "missed_beside_the_release": sum(missed[1]),
        "more_in_a_match": asdict(more),
    }
    print(json.dumps(summary))
    sys.exit(bool(summary["unfinished"] or summary["out_of_sync"] or (more.low or 0) > 0))


if __name__ == "__main__":
    main()
