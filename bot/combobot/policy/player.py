"""Which agent plays: a profile, its models and their device. This loads no onnxruntime."""

from dataclasses import dataclass
from pathlib import Path

from combobot.inference.store import model_path
from combobot.policy.profiles import DEFAULT_PROFILE, Profile, find_profile


@dataclass(frozen=True)
class Player:
    profile_name: str
    profile: Profile
    detector: Path
    depth: Path
    supervisor: Path | None
    device: str

    @classmethod
    def checked(
        cls, profile: str | None = None, models: Path | str | None = None, device: str = "auto"
    ) -> "Player":
        found = find_profile(profile)
        return cls(
            profile_name=(profile or DEFAULT_PROFILE).lower(),
            profile=found,
            detector=model_path(models, "detector"),
            depth=model_path(models, "depth"),
            supervisor=model_path(models, "supervisor") if found.chooser == "network" else None,
            device=device,
        )

    @property
    def model_files(self) -> list[Path]:
        return [path for path in (self.detector, self.depth, self.supervisor) if path]
