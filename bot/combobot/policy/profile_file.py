"""A user's own profile: a Python file that sets `PROFILE`."""

import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType

from combobot.policy.profiles import Profile
from combobot.world.errors import BadInput
from combobot.world.files import read_text


def names_a_file(profile: str) -> bool:
    return profile.lower().endswith(".py")


def beside(folder: Path, profile: str | None) -> str | None:
    """A profile's name as it is, and a file's path as seen from this folder."""
    return str(folder / profile) if profile and names_a_file(profile) else profile


def load_profile(path: Path) -> Profile:
    """The file is run, like any other that Python imports."""
    return _run(path, read_text(path, "the profile"))


@cache
def _run(path: Path, source: str) -> Profile:
    module = ModuleType(f"combobot_profile_{abs(hash((path, source)))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        raise BadInput(f"{path}, line {error.lineno or 1}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        steps = traceback.extract_tb(error.__traceback__)
        line = next((step.lineno for step in reversed(steps) if step.filename == str(path)), 1)
        raise BadInput(f"{path}, line {line}: {type(error).__name__}: {error}") from None
    if not isinstance(profile := getattr(module, "PROFILE", None), Profile):
        raise BadInput(f"{path} must set PROFILE to a combobot.Profile")
    return profile
