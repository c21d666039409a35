"""What `bot bench` reports. How fast this machine is, is not for a test to judge."""

import pytest

from combobot.engine.files import assets
from combobot.tools.bench import Verdict

PEERS = {"paper_detector", "paper_depth", "arnold_drqn", "sample_factory", "matrix_multiply"}


def test_the_bench_times_every_stage_and_peer_on_two_maps_and_is_a_gate(box):
    flags = "--wad", assets.default_wad(), "--tics", 35, "--device", "cpu", "--peers", "--json"
    run = box.bot("bench", *flags, "--fail-over-ms", 0.001)
    result = run.result(1)
    assert "over the limit of 0.001" in run.err
    assert (result["provider"], result["threads"]) == ("CPUExecutionProvider", 1)
    for timed in (result, result["flat_out"]):
        assert list(timed["stages"]) == ["sight", "refiner", "sparks", "memory", "policy", "rest"]
        # A stopwatch that never ran would give 0, and one counted twice would leave less than 0.
        assert all(stage["mean"] > 0 for stage in timed["stages"].values())
    assert result["tics"] == 35 and result["frames_per_s"] <= 35 and result["processor_ms"] > 0
    assert result["verdict"]["budget_ms"] == 28.6 and set(result["peers"]) == PEERS


def test_the_bench_prints_only_the_stages_that_run_and_passes_its_gate(box):
    out = box.bot("bench", "--models", "fast", "--tics", 10, "--fail-over-ms", 1e6).wait().out
    assert "refiner" in out and "sparks" not in out and "of a tic's 28.6" in out


@pytest.mark.parametrize(
    ("p99_ms", "fast", "headroom_ms", "fix"),
    [
        (19.0, False, 9.6, None),
        (21.0, False, 7.6, "give the bot a core of its own, or use --models fast"),
        (40.0, True, -11.4, "give the bot a core of its own"),
    ],
)
def test_the_verdict_has_the_headroom_the_players_on_a_core_and_a_fix(
    p99_ms, fast, headroom_ms, fix
):
    verdict = Verdict.of(9.0, p99_ms, processor_ms=4.0, engine_ms=2.0, fast=fast)
    assert (verdict.ok, verdict.headroom_ms, verdict.fix) == (fix is None, headroom_ms, fix)
    assert verdict.players_per_core == 3
