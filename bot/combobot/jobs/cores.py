"""How much processor this process may use."""

import os
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """The machine's cores, within our affinity mask and our container's quota."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):  # no cgroup, or the quota is "max"
        quota_us, period_us = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota_us) // int(period_us))
    return max(1, cores)
