"""`bot prepare`: the settings that it chooses, what it refuses, and which models it keeps."""

import json
from importlib import import_module

import pytest
import typer

from builders import copied_models
from combobot.agent.vision.model_files import shipped_models
from combobot.cli.main import build_app
from combobot.engine.files import assets
from combobot.support.errors import BadInput
from combobot_training.ace.ppo.settings import ace_settings
from combobot_training.commands.prepare import outcome


@pytest.fixture
def prepare(tmp_path, monkeypatch, capsys):
    """Runs the command, with stages that only note their words and games of the given scores."""

    def run(*flags, before=(10, 12), after=(14, 17)):
        def result_of(bot, words):
            commands.append(words)
            if words[0] != "eval":
                (trained := tmp_path / "mine/work/trained").mkdir(exist_ok=True)
                (trained / "ace.onnx").write_text("trained")
                return {"out": "."}
            bot.commands["eval"].make_context("eval", words[1:])
            rows = [{"score": score, "rival_frags": 2, "minutes": 2} for score in after]
            played = {"unit": "frags per 10 minutes", "matches": rows}
            if "--all-pairs" in words:
                played["against"] = {"matches": [{"score": score} for score in before]}
            return played

        commands = []
        monkeypatch.setattr(outcome, "result_of", result_of)
        monkeypatch.setattr(
            import_module("combobot_training.commands.train.recipe"), "result_of", result_of
        )
        words = "--wad", assets.scenario("cig.wad"), "--out", tmp_path / "mine", "--json", *flags
        bot = typer.main.get_command(build_app())
        bot.main(["prepare", "--device=cpu", *map(str, words)], standalone_mode=False)
        changes = [word[len("--set=") :] for word in commands[0] if word.startswith("--set=")]
        settings = ace_settings(changes, None, True, False)
        return json.loads(capsys.readouterr().out), settings, commands

    return run


def test_the_hosts_rules_become_the_sandboxs_and_the_comparisons(prepare, tmp_path):
    (bots := tmp_path / "bots.cfg").write_text(
        "{name A aiming 80 perfection 80 reaction 80 isp 80}"
    )
    rules = "--respawn-delay", 3, "--game-args", "+SV_NOJUMP 1 +set sv_respawnprotect 0"
    result, settings, commands = prepare("--players", 3, "--bots-file", bots, "--lag", 3, *rules)
    variety = settings.variety
    assert (variety.learners, variety.players, variety.bot_skills) == ((3,), (4,), (0.8,))
    assert (variety.respawn_delays_s, variety.lags_tics, variety.hosted_share) == ((3,), (3,), 1)
    assert variety.jumping_share == variety.protected_share == variety.auto_aim_share == 0
    assert settings.rewards.lost_lead < 0
    assert settings.favoured_maps == ("cig-map02",) and settings.generated_maps
    assert {"--rival-models=default", "--lag=3", "--respawn-delay=3"} <= set(commands[-1])
    assert (result["before"]["mean"], result["after"]["mean"]) == (10, 15.5)


@pytest.mark.parametrize(("before", "kept"), [((10, 12), "trained"), ((20, 12), "start")])
def test_the_better_models_are_kept(prepare, tmp_path, before, kept):
    result, settings, _ = prepare("--lockstep", before=before)
    assert (result["kept"], result["pairs"], settings.variety.hosted_share) == (kept, 2, 0)
    assert (settings.variety.learners, settings.rewards.lost_lead) == ((1,), 0)
    wanted = (shipped_models() / "ace.onnx").read_bytes() if kept == "start" else b"trained"
    assert (tmp_path / "mine/ace.onnx").read_bytes() == wanted


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--map", "map09"), "map09"),
        (("--minutes", "nan"), "--minutes"),
        (("--match-minutes", 0), "a match lasts"),
        (("--bots", 0), "nobody to play"),
        (("--players", 9, "--bots", 9), "bots included"),
        (("--game-args", "+quit"), "engine arguments"),
        (("--suite", "duel"), "ssl2.wad"),
    ],
)
def test_bad_input_is_refused_before_any_work(prepare, tmp_path, flags, words):
    with pytest.raises(BadInput, match=words):
        prepare(*flags)
    assert not list(tmp_path.iterdir())


def test_models_from_elsewhere_are_not_replaced(prepare, tmp_path):
    copied_models(tmp_path / "mine")
    with pytest.raises(BadInput, match="would be replaced"):
        prepare()
