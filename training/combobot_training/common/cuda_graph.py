"""Replaying a function's CUDA kernels, which Python launches more slowly than a GPU runs them."""

from collections.abc import Callable

import torch
from torch import Tensor

WARM_UP_CALLS = 3


class Replayed:
    """The function's tensors must keep their shapes, and all else that it reads must stay put.

    Each call overwrites the tensor that the last one returned.
    """

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function, self._calls = function, 0
        self._graph, self._stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()

    def __call__(self, *tensors: Tensor) -> Tensor:
        self._calls += 1
        if self._calls <= WARM_UP_CALLS:  # What is set up on first use must not be recorded.
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                result = self._function(*tensors)
            torch.cuda.synchronize()
            return result
        if self._calls == WARM_UP_CALLS + 1:
            self._inputs = [one.clone() for one in tensors]
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._output = self._function(*self._inputs)
        for kept, given in zip(self._inputs, tensors, strict=True):
            kept.copy_(given)
        self._graph.replay()
        return self._output
