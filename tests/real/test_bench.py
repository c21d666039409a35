"""What `bot bench` reports. How fast this machine is, is not for a test to judge."""

PEERS = {"paper_detector", "paper_depth", "arnold_drqn", "sample_factory", "matrix_multiply"}


def test_the_bench_times_every_stage_and_peer_and_is_a_gate(box):
    flags = "--tics", 35, "--device", "cpu", "--peers", "--fail-over-ms", 0.001, "--json"
    run = box.bot("bench", *flags)
    result = run.result(1)
    assert "over the limit of 0.001" in run.err
    assert (result["provider"], result["threads"]) == ("CPUExecutionProvider", 1)
    for timed in (result, result["flat_out"]):
        assert set(timed["stages"]) == {"detector", "depth", "memory", "supervisor", "rest"}
        for spread in (timed["tick_ms"], *timed["stages"].values()):
            assert 0 < spread["p50"] <= spread["p99"] <= spread["max"]
    assert result["frames_per_s"] <= 35 and result["startup_s"] > 0 and result["memory_mb"] > 0
    assert set(result["peers"]) == PEERS


def test_the_bench_prints_a_table_and_passes_its_gate(box):
    out = box.bot("bench", "--tics", 10, "--fail-over-ms", 1e6).wait().out
    assert "detector" in out and "frames a second" in out
