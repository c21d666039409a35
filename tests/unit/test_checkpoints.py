import numpy as np
import pytest
import safetensors.torch
import torch

from combobot.support.errors import BadInput
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.layers import convolution
from combobot_training.common.muon import orthogonalised
from combobot_training.common.run import Run
from combobot_training.vision import supervised


def fitted(out, stop_at=None, seed=0):
    torch.manual_seed(0)
    network, run = convolution(16, 2), Run.prepare(out, "cpu", None, None)
    schedule, steps = supervised.Schedule(10, seed), []
    checkpoint = run.open("depth", network, schedule)

    def batch_loss(step, rng):
        if step == stop_at:
            raise InterruptedError
        steps.append(step)
        return (network(torch.tensor(rng.random((4, 16, 3, 3), np.float32))) - 1).square().sum()

    supervised.fit(network, batch_loss, schedule, checkpoint, run)
    return [weights.tolist() for weights in network.parameters()], steps


def test_a_resumed_run_ends_as_an_unbroken_one_and_no_other_overwrites_it(tmp_path, monkeypatch):
    monkeypatch.setattr(supervised, "SAVE_EVERY_S", 0)
    weights, _ = fitted(tmp_path / "whole")
    with pytest.raises(InterruptedError):
        fitted(tmp_path, stop_at=6)
    assert fitted(tmp_path) == (weights, [6, 7, 8, 9])
    with pytest.raises(BadInput, match="differs in seed"):
        fitted(tmp_path, seed=1)


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "x").write_bytes(b"junk")
    with pytest.raises(BadInput, match="x is damaged"):
        Checkpoint.load(tmp_path / "x", "depth")


@pytest.mark.parametrize(
    "about", [None, "[]", '{"format": 1}', '{"format": 1, "network": "depth"}']
)
def test_a_checkpoint_that_does_not_describe_itself_is_named(tmp_path, about):
    safetensors.torch.save_file({}, tmp_path / "x", about and {"combobot": about})
    with pytest.raises(BadInput, match="x is damaged"):
        Checkpoint.load(tmp_path / "x", "depth")


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_muon_evens_out_singular_values_and_keeps_their_vectors(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    middle = left.T @ orthogonalised(matrix) @ right.T
    assert torch.allclose(middle, torch.eye(8), atol=0.35)
