"""The experiments, at a tiny budget."""

import json

import cv2
import pytest

from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import model_path
from combobot.engine.files import assets
from combobot_training.common.checkpoint import Checkpoint, milestone_path
from harness import wait_until

needs_freedm = pytest.mark.skipif(not assets.find_wad("freedm.wad"), reason="needs FreeDM")


def tables(box, *words):
    result = box.bot("experiment", *words, "--json").result()
    assert cv2.imread(box.cwd / result["plot"]).std() > 0
    written = (box.cwd / result["table"]).read_text()
    assert all(table["title"] in written for table in result["tables"])
    return [table["rows"] for table in result["tables"]]


def test_center_resumes_after_a_kill_without_training_again(box):
    words = "center", "--budget", 0.001, "--seeds", 1, "--variant", "Double-Cycles"
    killed, folder = box.bot("experiment", *words), box.cwd / "runs/center/double-cycles-0"
    path = folder / "drqn.safetensors"
    wait_until(lambda: path.exists() and Checkpoint.load(path, "drqn").finished, "the training")
    killed.process.kill()
    killed.process.wait()
    trained_at = path.stat().st_mtime_ns
    (row,), papers = tables(box, *words)
    assert path.stat().st_mtime_ns == trained_at and not list(folder.glob(".combobot-job-*"))
    assert (row["Variant"], row["Seed"], len(papers)) == ("double-cycles", 0, 3)
    assert 0 <= row["Mean"] <= row["Best"] and row["Ensemble"] >= 0
    assert 0 < row["Enemy loss, last"] <= row["Enemy loss, highest"]
    kept = [Checkpoint.load(milestone_path(folder, "drqn", games), "drqn") for games in range(6)]
    decisions = [one.metrics["decisions"] for one in kept]
    assert decisions[0] == 0 and decisions == sorted(set(decisions))


@needs_freedm
def test_curves_train_primitive_actions_on_maps_that_are_not_the_unknown_ones(box):
    (rows,) = tables(box, "curves", "--budget", 0.001, "--seeds", 1, "--variant", "primitive")
    assert [row["Maps"] for row in rows] == ["known", "unknown"]
    assert list(rows[0])[3:] == ["After 0 min", "After 2 min"]
    path = box.cwd / "runs/curves/primitive-0/supervisor-after-0000001.onnx"
    about = Model(path, "supervisor", "cpu").metadata
    assert "turn-left+attack" in about.labels and about.metrics["decisions"] > 10
    assert "freedm-map02" in about.recipe["maps"] and "freedm-map04" not in about.recipe["maps"]


@needs_freedm
def test_eight_agents_meet_in_one_game(box):
    agents, effects = tables(box, "eight-agents", "--budget", 0.003)
    journal = json.loads((box.cwd / "runs/eight-agents/games-journal.json").read_text())
    (game,), minutes = journal["results"].values(), journal["plan"]["minutes"]
    assert len({row["Profile"] for row in agents}) == 8 and any(one["hits"] for one in game)
    assert sum(one["missed_tics"] for one in game) < 0.02 * sum(one["tics"] for one in game)
    hits = [row["Hits"]["mean"] for row in agents]
    assert hits == pytest.approx([10 * one["hits"] / minutes for one in game])
    assert effects[0]["Hits"]["mean"] == pytest.approx((sum(hits[:4]) - sum(hits[4:])) / 4)


@needs_freedm
def test_self_play_leaves_a_model_folder_and_two_verdicts(box):
    (rows,) = tables(box, "self-play", "--budget", 0.001, "--set", "copies=1")
    assert [row["Verdict"] for row in rows] == ["undecided"] * 2
    new = model_path(box.cwd / "runs/self-play/models", "champion")
    assert new.read_bytes() != model_path(None, "champion").read_bytes()
    assert Model(new, "champion", "cpu").metadata.recipe["copies"] == 1


@needs_freedm
def test_a_skill_is_worth_the_game_without_it_less_the_others(box):
    words = "skills", "--budget", 0.001, "--variant", "fight"
    ((row,),) = tables(box, *words)
    journal = json.loads((path := box.cwd / "runs/skills/games-journal.json").read_text())
    assert row["Profile"] == "champion-no-fight" and len(journal["results"]) == 5
    # Games this short end without frags, so the run resumes from scores that we give it.
    others = iter((1, 2, 4, 9))
    for key, game in journal["results"].items():
        game["frags"] = 1 if key.endswith(row["Profile"]) else next(others)
    path.write_text(json.dumps(journal))
    ((row,),) = tables(box, *words)
    assert row["Frags"]["mean"] == pytest.approx(10 * (1 - 4) / journal["plan"]["minutes"])
