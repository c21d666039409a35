"""Half precision, on the devices where it is faster."""

import torch


def half_precision(device: torch.device) -> torch.autocast:
    """Return a context in which matrix products and convolutions use bfloat16.

    A processor that has it is up to four times as fast with it. Any other would only emulate it.
    """
    faster = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    # A CUDA graph cannot hold the cache of converted weights.
    return torch.autocast(device.type, torch.bfloat16, faster, cache_enabled=False)


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)
