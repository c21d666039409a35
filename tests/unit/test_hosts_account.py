"""What a host makes of its engine's console, what it lets into it, and what it clears away."""

import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from combobot.arena.match.overview import cause_of
from combobot.cli.scores import print_scoreboard
from combobot.engine.arguments import check_game_args
from combobot.engine.arrivals import clear_starts
from combobot.engine.launch import CONSOLE_FILE
from combobot.engine.process import cleanup
from combobot.engine.process.output import LIMIT_BYTES, Output
from combobot.engine.scoreboard import Death, Score, Scoreboard
from combobot.engine.setup import GameFiles, Setup
from combobot.engine.steward import Steward
from combobot.engine.witness import Body, Witness
from combobot.engine.witness_script import DEATH_MARK, DEPARTURE_MARK, ENTRY_MARK, ZERO_CHARACTER
from combobot.support.errors import BadInput

NAMES = ("Al", "Big Al", "shotgun", "twin", "twin")
BOARD = Scoreboard(7, tuple(Score(slot, name, 0) for slot, name in enumerate(NAMES, start=1)))


def death_line(victim, attacker, mates=0):
    return DEATH_MARK + "".join(chr(ZERO_CHARACTER + value) for value in (victim, attacker, mates))


def deaths_in(tmp_path, *lines):
    (tmp_path / "console").write_bytes("".join(f"{line}\r\n" for line in lines).encode("latin-1"))
    return Witness(tmp_path / "console").read(BOARD).deaths


@pytest.mark.parametrize(
    ("obituary", "told", "killer", "cause"),
    [
        ("Al was killed by Big Al's handgun.", (1, 2), 2, "pistol"),
        ("Big Al was permeated by Al's double-barreled shotgun.", (2, 1), 1, "super shotgun"),
        ("Al couldn't dodge shotgun's missile.", (1, 3), 3, "rocket"),
        ("twin stood where twin was teleporting.", (5, 4), 4, "telefrag"),
        ("Big Al sent Al up in smoke.", (1, 2), 2, "Big Al sent Al up in smoke."),
        ("Al killed himself.", (1, 1), 1, "Al killed himself."),
        ("Al mutated.", (1, 2), None, "Al mutated."),  # Big Al had only wounded him.
        ("Al mutated.", (1, 2, 1), None, "Al mutated."),
        ("Al mutated.", (1, -1), None, "Al mutated."),
        ("Big Al mows down a teammate.", (1, 2, 1), 2, "team kill"),
        ("Boom!", (1, 2), None, ""),
    ],
)
def test_a_death_has_its_killer_and_cause_or_leaves_them_open(
    tmp_path, obituary, told, killer, cause
):
    (death,) = deaths_in(tmp_path, obituary, death_line(*told), "Al left the game")
    assert (death.victim, death.killer, cause_of(death)) == (told[0], killer, cause)


def test_deaths_in_one_tic_each_find_their_obituary(tmp_path):
    obituaries = "Al rode Big Al's rocket.", "Big Al killed himself."
    later = "Al melted.", death_line(1, 2)
    deaths = deaths_in(tmp_path, *obituaries, death_line(2, 2), death_line(1, 2), *later)
    assert [(one.victim, one.killer) for one in deaths] == [(2, 2), (1, 2), (1, None)]


def test_a_bot_that_takes_a_leavers_place_within_one_tic_gets_a_row_of_its_own(here):
    game, setup = Mock(**{"get_seed.return_value": 1}), Setup(GameFiles.checked(), "map02", bots=0)
    steward = Steward(game, setup, guests=1, spectating=True)
    for tic, name in enumerate(("Al", "Rambo"), 1):
        with (here / CONSOLE_FILE).open("a", encoding="latin-1") as console:
            print(ENTRY_MARK + chr(ZERO_CHARACTER + 1), file=console)
        game.get_server_state.return_value = SimpleNamespace(
            tic=tic, players_names=["host", name], players_frags=[0, 0], players_in_game=[1, 1]
        )
        steward.follow()
    rows = [(one.name, one.present) for one in steward.board.scores]
    assert rows == [("Al", False), ("Rambo", True)]


def test_a_leaver_keeps_its_score_though_a_bot_takes_its_place():
    board = Scoreboard(0, ()).updated(1, ["host", "Al", "Bo"], [0, 3, 1], [True] * 3, first=1)
    board = board.updated(2, ["host", "Al", "Bo"], [0, 0, 2], [True, False, True], first=1)
    board = board.updated(3, ["host", "Rambo", "Bo"], [0, -1, 2], [True] * 3, first=1)
    final = board.closed([Death(2, board.slot_now(1), team_kill=True)], {})
    assert [(s.name, s.frags, s.present, s.deaths, s.team_kills) for s in final.scores] == [
        ("Al", 3, False, 0, 0),
        ("Bo", 2, True, 1, 0),
        ("Rambo", -1, True, 0, 1),
    ]


def test_a_leaver_keeps_the_frags_that_it_made_after_the_last_reading(tmp_path):
    departure = {slot: DEPARTURE_MARK + chr(ZERO_CHARACTER + slot) for slot in (1, 5)}
    lines = "twin left the game with -2 frags", departure[5], "Al melted.", departure[1]
    (tmp_path / "console").write_text("\n".join(lines) + "\n", "latin-1")
    final = Witness(tmp_path / "console").close(BOARD)
    assert [score.frags for score in final.scores] == [0, 0, 0, 0, -2]


def test_a_bot_waits_for_whoever_may_be_on_its_start_when_it_appears():
    starts = [0j, 500 + 0j, 20j]
    assert clear_starts(starts, [], 6) == 2  # The third would touch the first.
    assert clear_starts(starts, [Body(380 + 0j, 15 + 0j, 0, True)], 6) == 1
    assert clear_starts(starts, [Body(380 + 0j, -15 + 0j, 0, True)], 6) == 2
    assert clear_starts(starts, [Body(0j, 0j, 0, False)], 6) == 2


@pytest.mark.parametrize(
    "text",
    [
        *("+writeini notes", "+echo a;logfile notes", "-config notes", "+EXEC notes", "+quit"),
        *("+sv_cheats 1;writeini notes", "+sv_cheats @notes", "+name $x", '+name "a', "-record a"),
        *("+set save_dir ../notes", "+set viz_bots_path notes", "+set a b c", "+set", "-fast a"),
        *("-savedir notes", "+net_addcontroller 1", "-netmode 0 -debugfile", "+ writeini a"),
    ],
)
def test_engine_arguments_run_no_command_and_name_no_file(text):
    with pytest.raises(BadInput, match="engine argument"):
        check_game_args(text)


def test_engine_arguments_set_variables_and_known_switches():
    text = " +SV_Gravity 400.5  -netmode 0 -fast +dmflags2 8 +set mod_speed fast +viz_nocheat 0"
    assert check_game_args(text) == text


@given(st.lists(st.sampled_from([*' \t+-;"@$/\\1a', "+sv_a", "+set", "-dup"])).map("".join))
def test_accepted_engine_arguments_hold_none_of_the_engines_signs(text):
    try:
        check_game_args(text)
    except BadInput:
        return
    assert not set(text) & set(';"@$/\\')


def test_the_summary_of_a_match_shows_missed_tics(capsys):
    ours = {"name": "ours", "frags": 1, "deaths": 0, "report": {"tics": 400, "missed_tics": 100}}
    print_scoreboard({"players": [ours, {"name": "Rambo", "frags": 0, "deaths": 1}]}, False)
    heading, first, _ = capsys.readouterr().out.splitlines()
    assert "missed tics" in heading and first.split() == ["ours", "1", "0", "25%"]


def test_only_the_end_of_a_flood_is_kept():
    output = Output()
    flood = f"import sys; sys.stderr.write('x' * {3 * LIMIT_BYTES} + '\\nthe end')"
    subprocess.run([sys.executable, "-S", "-c", flood], stderr=output.pipe, check=True)
    assert output.last_words() == " after saying 'the end'"
    output.close()
    assert len(output.tail()) == LIMIT_BYTES


@pytest.mark.parametrize("subfolder", [".", "1700000000"], ids=["linux and macos", "windows"])
def test_an_engines_shared_memory_is_cleared_and_no_others(tmp_path, monkeypatch, subfolder):
    monkeypatch.setattr(cleanup, "SHARED_MEMORY", tmp_path)
    (folder := tmp_path / subfolder).mkdir(exist_ok=True)
    for name in ("SMours", "MQCtrours", "MQDoomours", "SMtheirs"):
        (folder / f"ViZDoom{name}").touch()
    cleanup.remove_shared_memory("ours")
    assert [path.name for path in folder.iterdir()] == ["ViZDoomSMtheirs"]
