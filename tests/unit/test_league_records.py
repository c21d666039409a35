import csv
import json
import tracemalloc
from html.parser import HTMLParser
from pathlib import Path

import pytest

from combobot.arena.league.file import League
from combobot.arena.league.reports import write_reports
from combobot.arena.league.schedule import schedule
from combobot.arena.league.standings import standings
from combobot.arena.league.store import open_store
from combobot.arena.match.command import Command
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.engine.files import assets
from combobot.support.errors import BadInput
from combobot.support.files import sha256

TWO = '[[entrants]]\nname = "a"\nskill = 1\n[[entrants]]\nname = "b"\nskill = 2\n'


def league(text):
    Path("cup.toml").write_text(text)
    return League.read(Path("cup.toml"))


def bots(names):
    return "".join(f"[[entrants]]\nname = {json.dumps(name)}\nskill = 50\n" for name in names)


def result(frags, forfeit=None):
    players = [
        PlayerResult(
            name=name,
            kind="command",
            frags=n,
            deaths=1,
            forfeit="crashed" if name == forfeit else None,
            frags_over_time=[n] * 60,
        )
        for name, n in frags.items()
    ]
    return MatchResult(map="map02", minutes=10, seed=0, mode="real", players=players)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (f"round = 2\n{TWO}", "round: unknown key"),
        (f"rounds = 0\n{TWO}", "rounds: "),
        (f"format = 2\n{TWO}", "format: "),
        (f'maps = ["map77"]\n{TWO}', "maps: .* has no map 'map77'"),
        (f'wad = "gone.wad"\n{TWO}', "wad: .* is missing"),
        (f"[rules]\nminutes = nan\n{TWO}", r"rules\.minutes: "),
        (TWO.replace("2", "101"), r"entrants\[2\]\.skill: "),
        (TWO.replace('"b"', '"a"'), r"entrants\[2\]\.name: two entrants"),
        (TWO + 'profile = "paper"', r"entrants\[2\]: .* exactly one"),
        (TWO.replace("skill = 2", 'profile = "best"'), r"entrants\[2\]\.profile: "),
        (TWO.replace("skill = 2", 'profile = "paper"\nmodels = "."'), r"entrants\[2\]\.models: "),
        (
            TWO.replace("skill = 2", 'command = "no-such-bot"'),
            r"entrants\[2\]\.command: there is no",
        ),
        (TWO.replace("skill = 2", 'command = "sh \'x"'), r"entrants\[2\]\.command: cannot read"),
        (bots(["alone"]), "entrants: "),
        (TWO.replace("skill = 2", 'command = "sh {hots}"'), r".*command: \{hots\} is not a place"),
        (TWO.replace("skill = 2", 'command = "sh -u gone.sh"'), ".*no program 'gone.sh'"),
        (TWO.replace("skill = 2", r'command = "C:\bots\rival.exe"'), ".*'single quotes'"),
        (f'wad = "deathmatch.wad"\n{TWO}', "wad: no map of .* has deathmatch starts"),
        (f'file = ["gone.deh"]\n{TWO}', "file: .* is missing"),
        (f'[rules]\ngame_args = "-join x"\n{TWO}', r"rules\.game_args: -join cannot"),
        (f'[rules]\nbots_file = "gone"\n{TWO}', r"rules\.bots_file: .* is missing"),
    ],
)
def test_a_mistake_is_named_by_its_key(here, text, key):
    with pytest.raises(BadInput, match=f"^cup.toml: {key}"):
        league(text)


def test_letter_case_and_windows_line_ends_change_nothing(here):
    plain = league(f'maps = ["map01"]\n{TWO}')
    other = league(f'\ufeffMaps = ["MAP01"]\n{TWO}'.replace("skill", "SKILL").replace("\n", "\r\n"))
    assert (other.maps, other.entrants) == (plain.maps, plain.entrants)


def test_a_large_field_is_drawn_into_even_matches(here):
    names = [f"bot {n}" for n in range(31)]
    matches = [
        list(scheduled.bot_names.values())
        for scheduled in schedule(league(f"rounds = 2\n{bots(names)}"))
    ]
    assert [len(scheduled) for scheduled in matches] == [11, 10, 10] * 2
    for stage in (matches[:3], matches[3:]):
        assert sorted(name for scheduled in stage for name in scheduled) == sorted(names)
    assert set(matches[0]) != set(matches[3])


def test_ratings_follow_results_and_a_forfeit_comes_last():
    played = [result({"quitter": 30, "weak": -2, "strong": 9}, forfeit="quitter")]
    early, late = (standings(["quitter", "weak", "strong"], played * n) for n in (1, 10))
    assert [(row.name, row.wins, row.forfeits) for row in late] == [
        ("strong", 10, 0),
        ("weak", 0, 0),
        ("quitter", 0, 10),
    ]
    assert late[0].deviation < early[0].deviation


def test_names_stay_text_in_every_report(here):
    names = ["<script>alert(1)</script>", "=cmd|' /C calc'!A0", 'Zoë, "the" {{ 7*7 }}']
    plan = league(bots(names))
    with open_store(here / "out", plan) as store:
        store.save(0, result(dict(zip(names, (3, 2, -1), strict=True))))
        write_reports(plan, store)
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed((here / "out/report.html").read_text())
    assert "script" not in tags and "polyline" in tags and set(names) <= set(texts)
    for table in ("standings.csv", "matches.csv"):
        rows = list(csv.DictReader((here / "out" / table).read_text().splitlines()))
        assert [row["name"] for row in rows] == [names[0], f"'{names[1]}", names[2]]
        assert float(rows[2]["frags"]) == -1 and rows[2]["frags"][0] == "-"


def test_results_are_guarded_from_another_run_and_another_league(here):
    with open_store(here / "out", league(TWO)) as store:
        store.save(0, result({"a": 1, "b": 0}))
        with (
            pytest.raises(BadInput, match="another `bot league`"),
            open_store(here / "out", league(TWO)),
        ):
            pass
    with (
        pytest.raises(BadInput, match="other seed"),
        open_store(here / "out", league(f"seed = 1\n{TWO}")),
    ):
        pass
    with open_store(here / "out", league(f"rounds = 5\n{TWO}")) as store:
        assert [number for number, _ in store.results(5)] == [0]


def test_a_league_ten_times_as_long_needs_no_more_memory(here):
    def peak(rounds):
        plan = league(f"rounds = {rounds}\n{TWO}")
        with open_store(here / "out", plan) as store:
            tracemalloc.start()
            for scheduled in schedule(plan):
                store.save(scheduled.number, result({"a": 5, "b": 3}))
            write_reports(plan, store)
            highest = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return highest

    peak(1)  # imports and caches
    long, limit = peak(400), 1.2 * peak(40)
    # One run may happen to pay for a growth of Python's table of interned strings.
    assert long < limit or peak(400) < limit


def test_a_wad_beside_the_file_goes_before_vizdooms_of_that_name():
    text = f'wad = "cig_with_unknown.wad"\n{TWO}'
    assert league(text).files.wad == assets.scenario("cig_with_unknown.wad")
    own = Path("cig_with_unknown.wad").absolute()
    own.write_bytes(assets.default_wad().read_bytes())
    assert league(text).files.wad == own


def test_a_windows_command_keeps_its_backslashes():
    words = Command.split(r'C:\bots\rival.exe "D:\my maps\a.wad" #1', windows=True)
    assert words == [r"C:\bots\rival.exe", r"D:\my maps\a.wad", "#1"]


def test_a_scripts_own_braces_are_no_mistake(here):
    assert Command.checked(["sh", "-c", "echo ${HOME} {host} | awk '{print}'"], here)


@pytest.mark.parametrize(
    ("changed", "saying"),
    [
        (TWO.replace("skill = 2", "skill = 3"), "skill or profile for 'b'"),
        (TWO.replace("skill = 2", 'profile = "paper-random"'), "or profile for 'b'"),
        (f"iwad = '{assets.freedoom().with_stem('freedoom1')}'\n{TWO}", "other iwad"),
        (f"[rules]\nfrag_limit = 5\n{TWO}", "other rules"),
    ],
)
def test_a_league_does_not_resume_with_other_players_or_another_game(here, changed, saying):
    with open_store(here / "out", league(TWO)) as store:
        store.save(0, result({"a": 1, "b": 0}))
    with pytest.raises(BadInput, match=saying), open_store(here / "out", league(changed)):
        pass


def test_a_league_that_the_first_release_began_resumes(here):
    with open_store(here / "out", league(TWO)) as store:
        store.save(0, result({"a": 1, "b": 0}))
    rules = {"minutes": 10.0, "respawn_delay_s": 10, "free_look": True, "jumping": True}
    terms = {"format": 1, "entrants": ["a", "b"], "maps": ["map02"], "seed": 0}
    terms |= {"rules": rules | {"players": 15}, "wad": sha256(assets.default_wad())}
    (here / "out/terms.json").write_text(json.dumps(terms))
    with open_store(here / "out", league(TWO)) as store:
        assert store.has(0)


def test_in_team_play_the_whole_team_wins():
    played = result({"a": 5, "b": 4, "c": 0, "d": 3})
    for number, player in enumerate(played.players):
        player.team = number % 2
    assert {row.name for row in standings("abcd", [played]) if row.wins} == {"b", "d"}
