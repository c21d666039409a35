"""`bot join --forever` through many short matches, with the host killed in every fifth.

PYTHONPATH=tests/support python tests/long/soak_forever.py [MATCHES]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import Harness, free_port, wait_until
from link import Link


def soak(box, matches):
    port, sizes_mb = free_port(), []
    with Link(port) as link:
        join = box.join(link.port, "--forever")
        for number in range(1, matches + 1):
            doomed = number % 5 == 0
            host = box.host(port, minutes=5 if doomed else 0.04, bots=3)
            link.wait_for_play(50)
            family = [join.process, *join.process.children(recursive=True)]
            sizes_mb.append(sum(process.memory_info().rss for process in family) / 1e6)
            if doomed:
                host.engine().kill()
            scores = host.result(4 if doomed else 0)["players"]
            wait_until(lambda count=number: len(join.results()) == count, "the match's line")
            ours = join.results()[-1]
            assert ours["ended"] == ("host_lost" if doomed else "finished"), ours
            assert doomed or [ours["frags"]] == [
                p["frags"] for p in scores if p["name"] == "combobot"
            ]
        endings = Counter(result["ended"] for result in join.results())
        join.process.terminate()
        join.wait(143)
    box.assert_clean()
    assert list(box.cwd.iterdir()) == []
    print(f"{dict(endings)}; memory from {sizes_mb[0]:.1f} to {sizes_mb[-1]:.1f} MB")
    assert sizes_mb[-1] <= 1.1 * sizes_mb[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Harness(Path(folder)) as harness:
        soak(harness, int(sys.argv[1]) if sys.argv[1:] else 50)
