"""The benchmark's peers are timed in their fastest form, which must still be the same network."""

import math

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from combobot_export.peers import LARGE_LAYER_WEIGHTS, build_peers, write_peer


@pytest.mark.parametrize("name", ["paper_depth", "arnold_drqn", "sample_factory"])
def test_a_peers_large_layers_are_blocked_convolutions_and_give_the_same_answers(here, name):
    """For one row, `Gemm`, `MatMul` and a `Conv` with odd channels read their weights slowly."""
    torch.manual_seed(0)
    module, example = build_peers()[name]
    inputs = tuple(map(torch.randn_like, example))
    with torch.no_grad():
        expected = module.eval()(*inputs)
    write_peer(module, example, here / "peer.onnx")

    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = "run.onnx"
    session = onnxruntime.InferenceSession("peer.onnx", options, ["CPUExecutionProvider"])
    ports = [port.name for port in session.get_inputs()]
    answers = session.run(None, {port: x.numpy() for port, x in zip(ports, inputs, strict=True)})
    assert np.hstack(answers) == pytest.approx(np.hstack(expected).reshape(1, -1), abs=1e-4)

    graph = onnx.load("run.onnx").graph
    large = {w.name for w in graph.initializer if math.prod(w.dims) >= LARGE_LAYER_WEIGHTS}
    readers = {(node.domain, node.op_type) for node in graph.node if large & set(node.input)}
    first = next(node for node in graph.node if "Conv" in node.op_type)
    # Only some processors have the blocked layout. Where the first convolution has it, all must.
    assert {kind.removeprefix("Fused") for _, kind in readers} == {"Conv"}
    assert "nchwc" not in first.domain or readers == {(first.domain, "Conv")}
    assert not {"Cast", "Transpose"} & {node.op_type for node in graph.node}
