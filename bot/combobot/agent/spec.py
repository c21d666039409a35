"""Which agent plays: a profile, a difficulty, models and their device. This loads no model."""

import os
import sys
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from combobot.agent.difficulty import FULL, find_difficulty
from combobot.agent.profiles import DEFAULT_PROFILE, Profile
from combobot.agent.vision.model_files import model_path, vision_paths
from combobot.support.errors import BadInput
from combobot.support.files import read_text, sha256


def names_a_file(profile: str) -> bool:
    return profile.lower().endswith(".py")


def beside(folder: Path, profile: str | None) -> str | None:
    """Resolve a profile file's path against this folder. A profile's name is left as it is."""
    return str(folder / profile) if profile and names_a_file(profile) else profile


@cache
def _run(path: Path, source: str) -> Profile:
    """Run the file, like any other Python code, and return its PROFILE."""
    module = ModuleType(f"combobot_profile_{abs(hash((path, source)))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses need to find their module there.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The file may import onnxruntime before we do.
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


@dataclass(frozen=True)
class AgentSpec:
    """It travels to other processes, so it holds the profile's name or file, not its objects."""

    source: str | Path
    skill: str
    vision: tuple[Path, ...]  # They are as `vision_paths` gives them.
    supervisor: Path | None
    device: str
    changes: tuple[tuple[str, object], ...] = ()  # These are passed to `Profile.changed`.
    sparks: Path | None = None  # Only a profile that has particles drawn needs it.

    @classmethod
    def checked(
        cls,
        profile: Path | str | None = None,
        models: Path | str | None = None,
        device: str = "auto",
        skill: str = FULL,
        sight_only: bool = False,
    ) -> "AgentSpec":
        """With `sight_only`, the profile's Q-network need not exist yet."""
        name = str(profile or DEFAULT_PROFILE)
        source = Path(name).absolute() if names_a_file(name) else name.lower()
        found = find_profile(source)
        by_network = found.chooser == "network" and not sight_only
        find_difficulty(skill)
        return cls(
            source=source,
            skill=skill.lower(),
            vision=vision_paths(models),
            supervisor=model_path(models, found.network) if by_network else None,
            device=device,
            sparks=model_path(models, "sparks") if found.particles else None,
        )

    @property
    def profile(self) -> Profile:
        return find_profile(self.source).changed(dict(self.changes))

    @property
    def profile_name(self) -> str:
        return self.source.name if isinstance(self.source, Path) else self.source

    @property
    def model_files(self) -> list[Path]:
        return [path for path in (*self.vision, self.sparks, self.supervisor) if path]

    @property
    def model_hashes(self) -> dict[str, str]:
        return {path.name: sha256(path) for path in self.model_files}


def find_profile(source: str | Path | None) -> Profile:
    if names_a_file(name := str(source or DEFAULT_PROFILE)):
        return _run(Path(name), read_text(Path(name), "the profile"))
    return Profile.named(name)
