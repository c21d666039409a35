"""`Sandbox-v0`: the sandbox for a user's own algorithm. It needs numba, but not torch."""

from typing import Any

from combobot.support.extras import require_extra


def make(num_envs: int = 1, **settings: Any) -> Any:
    require_extra("sandbox")
    from combobot_training.ace.environment.vector import SandboxEnv

    return SandboxEnv(num_envs, **settings)
