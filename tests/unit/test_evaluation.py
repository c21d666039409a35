"""`bot eval`, with made-up matches in the place of real ones."""

import json
import sys

import pytest
import typer

from builders import copied_models
from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation import trials
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.cli import evaluate
from combobot.cli.main import build_app
from combobot.client.report import Report
from combobot.engine.files import assets
from combobot.support.errors import BadInput, EngineLost, OutOfSync

MAPS = ("--wad", assets.default_wad(), "--map", "map01", "--map", "map02")


class Matches(list):
    """Keeps each match that is asked for. The ace scores about 20, and anyone else about 10."""

    forfeit = None
    report = Report("combobot", tics=2100, lag_tics=2)

    def play(self, match, context):
        self.append(match)
        players = [
            PlayerResult(name=one.name, kind="combobot", frags=20 + len(self), report=self.report)
            if getattr(one.plays, "source", None) == "ace"
            else PlayerResult(name=one.name, kind="command", frags=10, forfeit=self.forfeit)
            for one in match.entrants
        ]
        setup = match.setup
        about = {"map": setup.map, "minutes": setup.rules.minutes, "seed": setup.seed}
        return MatchResult(**about, mode="real", players=players)


@pytest.fixture
def matches(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(trials, "play_match", (played := Matches()).play)
    return played


def run(*words, workers=("--workers", 1)):
    command = typer.main.get_command(build_app()).commands["eval"]
    command.main([str(word) for word in (*MAPS, *workers, *words)], standalone_mode=False)


def test_a_rival_is_met_from_both_seats_of_each_map(matches, capsys):
    run("--rival", "paper", "--bots", 0, "--respawn-delay", 0, "--json")
    result = json.loads(capsys.readouterr().out)
    assert sorted((match.setup.map, match.entrants[0].name) for match in matches) == [
        (name, first) for name in ("map01", "map02") for first in ("combobot", "rival")
    ]
    assert {(match.setup.bots, match.setup.rules.respawn_delay_s) for match in matches} == {(0, 0)}
    assert (result["frags"], result["rival_frags"], result["verdict"]) == (90, 40, "better")
    assert 1 < result["ratio"]["low"] < result["ratio"]["mean"] == 2.25 < result["ratio"]["high"]
    assert (result["rival"]["profile"], result["median_lag_tics"]) == ("paper", 2)


def test_a_rival_is_a_profile_or_else_a_command(matches, tmp_path):
    (profile := tmp_path / "my rival.py").write_text(
        "import combobot\nPROFILE = combobot.Profile.named('paper')"
    )
    (tmp_path / "theirs.py").touch()
    run("--rival", profile, "--matches", 1)
    run("--rival", f"{sys.executable} theirs.py", "--matches", 1)
    run("--rival-models", "fast", "--matches", 1)
    by_file, by_command, by_models = (match.entrants[1].plays for match in matches)
    assert (by_file.source, by_command.words) == (profile, (sys.executable, "theirs.py"))
    assert by_models == AgentSpec.checked("ace", "fast")


def test_a_match_that_the_rival_forfeits_is_void(matches):
    matches.forfeit = "left the game"
    with pytest.raises(EngineLost, match="4 of the matches are void"):
        run("--rival", "paper")


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        (("--models", "mine", "--against-profile", "ace"), "same player"),
        (("--against-models", "mine"), "same player"),
        (("--against-skill", "full"), "same player"),
        (("--rival", "champoin"), "champion"),
        (("--rival", "paper", "--against-skill", "easy"), "choose one"),
        (("--rival", "sleep 1", "--lockstep"), "is a command"),
        (("--rival", "sleep 1", "--rival-models", "fast"), "is a command"),
        (("--rival", "paper", "--bots", 14), "15"),
        (("--teams", 2, "--lockstep"), "real matches"),
    ],
)
def test_what_is_refused(matches, tmp_path, words, saying):
    copied_models(tmp_path / "mine")
    with pytest.raises(BadInput, match=saying):
        run(*words)
    assert not matches


def test_an_undecided_comparison_names_its_sides_and_what_it_would_need(matches, capsys):
    run("--against-models", "fast", "--matches", 3, "--all-pairs")
    lines = capsys.readouterr().out.splitlines()
    first, second = (line for line in lines if " skill, with the models in " in line)
    assert first.startswith("The first") and "fast" not in first
    assert second.startswith("The second") and "fast" in second
    matches.clear()
    run("--against-models", "fast", "--matches", 2)
    assert "too few for an interval. A difference of that size needs about 3 pairs" in (
        capsys.readouterr().out
    )


def test_overloaded_and_desynchronised_matches_are_told(matches, capsys):
    matches.report = Report("combobot", tics=2100, missed_tics=525, out_of_sync=True)
    with pytest.raises(OutOfSync):
        run("--matches", 1)
    assert "1 of 1 matches missed over 1% of their tics (map01 25%)" in capsys.readouterr().out


def test_a_match_that_a_frag_limit_ends_is_scored_by_its_real_length(matches, capsys):
    run("--matches", 1, "--frag-limit", 21, "--json")
    assert json.loads(capsys.readouterr().out)["score"]["mean"] == 210


@pytest.mark.parametrize("change", [("--bots", 1), ("--respawn-delay", 1), ("--rival", "ace")])
def test_stored_matches_are_not_mixed_with_those_under_other_terms(matches, tmp_path, change):
    run("--matches", 1, "--out", "out")
    terms = json.loads((path := tmp_path / "out" / "terms.json").read_text())
    for key in ("rules", "bots", "rival"):  # Earlier releases did not store these.
        del terms[key]
    path.write_text(json.dumps(terms))
    with pytest.raises(BadInput, match="holds results with other"):
        run("--matches", 2, "--out", "out", *change)
    run("--matches", 2, "--out", "out")
    assert len(matches) == 2


def test_by_default_each_player_of_a_real_match_has_a_core(matches, monkeypatch):
    shares, real = [], evaluate.open_executor
    monkeypatch.setattr(evaluate, "open_executor", lambda *a: shares.append(a[2]) or real(1, None))
    run("--matches", 1, workers=())
    run("--matches", 1, "--rival", "paper", workers=())
    assert shares == [1, 0.5]
