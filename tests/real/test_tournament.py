"""A course's tournament: logs, the view from above, mended commands and late entrants."""

import json
import re
import sys

from harness import free_port

# It fails until its weights exist. Then it says what the engine lets it know.
STUDENT = """
import sys, vizdoom
print("loading weights")
open(sys.argv[1])
game = vizdoom.DoomGame()
game.set_objects_info_enabled(True)
game.init()
known = set()
while (state := game.get_state()) is not None:
    known.add((game.get_game_variable(vizdoom.GameVariable.POSITION_X), len(state.objects or ())))
    game.advance_action()
print("known:", known)
game.close()
"""


def match_in(page):
    return json.loads(re.search('id="match">(.*?)</script>', page.read_text("utf-8"), re.S)[1])


def test_a_mended_entrant_replays_its_forfeit_and_a_late_one_joins_the_next_round(box):
    def league(rounds, *flags, more=""):
        command = json.dumps([sys.executable, "student.py", str(box.cwd / "weights")])
        (box.cwd / "cup.toml").write_text(
            f"rounds = {rounds}\n[rules]\nminutes = 0.05\n{more}"
            f'[[entrants]]\nname = "</script> team"\ncommand = {command}\n'
            '[[entrants]]\nname = "Expert"\nskill = 100\n'
        )
        table = box.bot("league", "cup.toml", "--json", "--workers", 2, *flags).result()
        return {row["name"]: (row["matches"], row["forfeits"]) for row in table["standings"]}

    (box.cwd / "student.py").write_text(STUDENT)
    out = box.cwd / "cup-results"
    assert league(1) == {"</script> team": (1, 1), "Expert": (1, 0)}
    crash = (out / "files/000001-1.txt").read_text()
    assert crash.startswith("loading weights\nTraceback") and "FileNotFoundError" in crash

    (box.cwd / "weights").touch()
    late = '[[entrants]]\nname = "Late"\nskill = 10\n'
    table = league(2, "--overview", "--replay-forfeits", "</script> team", more=late)
    assert table == {"</script> team": (2, 0), "Expert": (2, 0), "Late": (1, 0)}
    assert (out / "replaced/000001-1/000001-1.txt").read_text() == crash
    links = re.findall('href="(.*?)"', (out / "report.html").read_text("utf-8"))
    assert links == [f"files/00000{n}{end}" for n in (1, 2) for end in (".html", "-1.txt")]

    # The host saw everyone move, and the guest could not even see itself.
    assert "known: {(0.0, 0)}" in (out / links[1]).read_text()
    match = match_in(out / links[2])
    places = {p["name"]: {tuple(at[:2]) for at in p["track"] if at} for p in match["players"]}
    assert set(places) == set(table) and all(places.values()) and len(places["Expert"]) > 1


def test_a_host_saves_its_match_from_above(box):
    host = box.host(free_port(), "--players", 0, "--overview", "a b.html", minutes=0.03, bots=2)
    names = {player["name"] for player in host.result()["players"]}
    match = match_in(box.cwd / "a b.html")
    assert {player["name"] for player in match["players"]} == names and len(names) == 2
    xs = [x for wall in match["walls"] for x in wall[::2]]
    assert all(min(xs) < player["track"][-1][0] < max(xs) for player in match["players"])
