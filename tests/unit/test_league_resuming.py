"""A league goes on only with the players that it began with."""

import json
import shutil
from pathlib import Path

import pytest

from combobot.agent.vision import model_files
from combobot.arena.league import file
from combobot.arena.league.store import open_store, resumed
from combobot.arena.match.results import MatchResult
from combobot.cli.league import league
from combobot.support.errors import BadInput

CUP, OUT = Path("cup.toml"), Path("cup-results")
TWO = '[[entrants]]\nname = "a"\nskill = 1\n[[entrants]]\nname = "b"\nskill = "easy"\n'


@pytest.fixture(autouse=True)
def _no_models_are_loaded(monkeypatch):
    monkeypatch.setattr(file, "call_in_child", lambda *_: None)


def read(text=TWO):
    CUP.write_text(text)
    return resumed(file.League.read(CUP), OUT)


def begin():
    with open_store(OUT, read()) as store:
        store.save(0, MatchResult(map="map02", minutes=10, seed=0, mode="real", players=[]))


def test_a_skill_alone_is_the_ace_but_an_earlier_releases_champion_plays_on():
    assert read().entrants["b"].source == "ace"
    begin()
    terms = json.loads((OUT / "terms.json").read_text())
    terms = {key: value for key, value in terms.items() if " for " not in key}
    terms["skill, profile or models for 'a'"] = 1
    terms["skill, profile or models for 'b'"] = ["champion", "easy"]
    (OUT / "terms.json").write_text(json.dumps(terms))
    with pytest.raises(BadInput, match="for 'b'"), open_store(OUT, read(TWO + 'profile = "ace"')):
        pass
    for _ in range(2):
        with open_store(OUT, plan := read()) as store:
            assert store.has(0) and plan.entrants["b"].source == "champion"


def test_changed_shipped_models_are_refused(monkeypatch):
    Path("models").mkdir()
    for path in model_files.shipped_models().glob("*.onnx"):
        shutil.copy(path, "models")
    monkeypatch.setattr(model_files, "shipped_models", lambda: Path("models").absolute())
    begin()
    Path("models/ace.onnx").write_bytes(b"a stronger ace")
    with pytest.raises(BadInput, match="other models for 'b'"), open_store(OUT, read()):
        pass


def test_check_refuses_what_a_run_would_and_writes_nothing():
    read()
    league(CUP, check=True)
    assert not OUT.exists()
    begin()
    league(CUP, check=True)
    CUP.write_text(TWO.replace("easy", "hard"))
    with pytest.raises(BadInput, match="other skill or profile for 'b'"):
        league(CUP, check=True)


def test_a_stray_file_among_the_matches_is_no_result():
    begin()
    for name in ("20270102131500.json", "77.json", "notes.json"):
        (OUT / "matches" / name).write_text("{}")
    assert read(TWO + '[[entrants]]\nname = "c"\nskill = 1').late_entrants == {"c": 2}
