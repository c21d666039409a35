"""Reporting a fault in a user's own Combo-Action or script by its file and line."""

import math
import traceback
from collections.abc import Iterable

from combobot.agent.combos.combo import Combo, Run
from combobot.support.errors import BadInput
from combobot.world.controls import Controls


def is_users(part: object) -> bool:
    return not getattr(part, "__module__", "").startswith("combobot.")


def located(error: Exception, parts: Iterable[object]) -> BadInput | None:
    """Return the error with its file and line, if it arose in the module of a user's part."""
    modules = {getattr(part, "__module__", None) for part in parts if is_users(part)}
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") in modules:
            where = f"{frame.f_code.co_filename}, line {line}"
            return BadInput(f"{where}: {type(error).__name__}: {error}")
    return None


def definition_of(function: object) -> str:
    """Return where a function is defined, as the start of a message."""
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""


def check_run(combo: Combo, run: object) -> None:
    if not hasattr(run, "send"):
        raise BadInput(f"{definition_of(combo.run)}`run` must be a generator that yields Controls")


def check_controls(run: Run, controls: object) -> None:
    """Refuse what a Combo-Action has just yielded, unless the engine can play it."""
    if isinstance(controls, Controls):
        numbers = controls.forward, controls.right, controls.turn_deg, controls.look_deg
        if all(hasattr(number, "__float__") and math.isfinite(number) for number in numbers):
            return
    frame = getattr(run, "gi_frame", None)
    where = f"{frame.f_code.co_filename}, line {frame.f_lineno}: " if frame else ""
    raise BadInput(f"{where}a Combo-Action must yield Controls of finite numbers, not {controls!r}")
