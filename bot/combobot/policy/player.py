"""Which agent plays: a profile, its skill, its models and their device. This loads no model."""

from dataclasses import dataclass
from pathlib import Path

from combobot.inference.store import model_path
from combobot.policy.handicap import FULL, find_skill
from combobot.policy.profile_file import load_profile, names_a_file
from combobot.policy.profiles import DEFAULT_PROFILE, Profile


@dataclass(frozen=True)
class Player:
    """It travels to other processes, so it holds the profile's name or file, not its objects."""

    source: str | Path
    skill: str
    detector: Path
    depth: Path
    supervisor: Path | None
    device: str
    changes: tuple[tuple[str, object], ...] = ()  # to the profile's settings

    @classmethod
    def checked(
        cls,
        profile: Path | str | None = None,
        models: Path | str | None = None,
        device: str = "auto",
        skill: str = FULL,
        sight_only: bool = False,
    ) -> "Player":
        """With `sight_only`, the profile's Q-network need not exist yet."""
        name = str(profile or DEFAULT_PROFILE)
        source = Path(name).absolute() if names_a_file(name) else name.lower()
        found = find_profile(source)
        by_network = found.chooser == "network" and not sight_only
        find_skill(skill)
        return cls(
            source=source,
            skill=skill.lower(),
            detector=model_path(models, "detector"),
            depth=model_path(models, "depth"),
            supervisor=model_path(models, found.network) if by_network else None,
            device=device,
        )

    @property
    def profile(self) -> Profile:
        return find_profile(self.source).changed(dict(self.changes))

    @property
    def profile_name(self) -> str:
        return self.source.name if isinstance(self.source, Path) else self.source

    @property
    def model_files(self) -> list[Path]:
        return [path for path in (self.detector, self.depth, self.supervisor) if path]


def find_profile(source: str | Path | None) -> Profile:
    if names_a_file(str(source)):
        return load_profile(Path(str(source)))
    return Profile.named(str(source or DEFAULT_PROFILE))
