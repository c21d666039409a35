"""Muon (Jordan et al., 2024): momentum whose every direction is made equally strong.

Torch's own takes no convolution kernels, and always works in bfloat16, which many CPUs emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from combobot_training.common.precision import half_precision

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 4


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return a matrix with the same singular vectors, and singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    with half_precision(matrix.device):
        for _ in range(_ITERATIONS):
            gram = matrix @ matrix.T
            matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix.float()


class Muon(torch.optim.Optimizer):
    def __init__(
        self, kernels: Iterable[Tensor], lr: float, weight_decay: float, momentum: float = 0.9
    ) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for kernel in (one for one in group["params"] if one.grad is not None):
                gradient = kernel.grad.reshape(len(kernel), -1)
                mean = self.state[kernel].setdefault("mean", torch.zeros_like(gradient))
                mean.lerp_(gradient, 1 - group["momentum"])
                update = orthogonalised(gradient.lerp(mean, group["momentum"]))
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(group["lr"] * update.reshape(kernel.shape))
