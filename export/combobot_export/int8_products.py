"""Rewrites a policy's graph so that its large matrix products work on bytes.

A decision reads each weight once, so its time is that of fetching them. Inputs are rounded as they
come, by their own range, which needs no calibration.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxscript.optimizer import remove_unused_nodes

from combobot_export.calibration import LARGEST_WEIGHT, attributes
from combobot_export.int8 import MICROSOFT

LEAST_WEIGHTS = 2**14  # A smaller layer would gain less than the rounding of its inputs costs.


def products_in_bytes(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """Return the new graph, or None if no layer is large enough."""
    rewritten = onnx.ModelProto.FromString(model.SerializeToString())
    graph, changed = rewritten.graph, False
    constants = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
    for node in graph.node:
        weights = constants.get(node.input[1]) if node.op_type in ("Gemm", "MatMul") else None
        if weights is None or weights.size < LEAST_WEIGHTS:
            continue
        weights = weights.T if attributes(node).get("transB") else weights
        steps = np.maximum(np.abs(weights).max(0), 1e-12) / LARGEST_WEIGHT
        parts = (weights / steps).round().astype(np.int8), steps, np.zeros(len(steps), np.int8)
        names = [f"{node.output[0]}_{part}" for part in ("weights", "steps", "zeros")]
        graph.initializer.extend(map(numpy_helper.from_array, parts, names))
        inputs, changed = [node.input[0], *names, *node.input[2:]], True
        node.CopyFrom(
            helper.make_node("DynamicQuantizeMatMul", inputs, node.output, domain=MICROSOFT)
        )
    rewritten.opset_import.append(helper.make_opsetid(MICROSOFT, 1))
    del rewritten.metadata_props[:], graph.value_info[:]
    remove_unused_nodes(rewritten)
    return rewritten if changed else None
