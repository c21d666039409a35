"""Where `bot join` gets each setting from.

The first that has it wins: a flag, a `COMBOBOT_*` variable, the organiser's `CROWDAI_AGENT_NAME`,
the settings file, the organiser's `_vizdoom.cfg`, the default.
"""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    SettingsConfigDict,
)
from pydantic_settings import PydanticBaseSettingsSource as Source

from combobot.agent.spec import AgentSpec, beside
from combobot.agent.vision.model_files import models_beside
from combobot.client.messages import JoinRequest
from combobot.engine.files.organiser import MAX_TICRATE, Organiser
from combobot.engine.names import (
    DEFAULT_NAME,
    Address,
    Identity,
    adapted_name,
    checked_name,
    colour_number,
    team_number,
)
from combobot.support.errors import BadInput
from combobot.support.options import Device, Skill
from combobot.support.toml_files import TomlModel, listed, lowered, read_toml, validated
from combobot.world.observation import TICS_PER_SECOND

log = logging.getLogger(__name__)

FILE = Path("combobot.toml")
PREFIX = "COMBOBOT_"
_PATHS = ("wad", "iwad", "heartbeat")


class JoinSettings(TomlModel):
    format: Literal[1] = 1
    host: str | None = None
    wad: Path | None = None
    iwad: Path | None = None
    file: Annotated[list[Path], BeforeValidator(listed)] = Field(
        default=[], validation_alias=AliasChoices("file", "files")
    )
    name: str = DEFAULT_NAME
    color: Annotated[int | None, BeforeValidator(colour_number)] = Field(
        default=None, validation_alias=AliasChoices("color", "colour")
    )
    team: Annotated[int | None, BeforeValidator(team_number)] = None
    episodes: int = Field(default=1, ge=1, le=10**6)
    ticrate: int | None = Field(default=None, ge=1, le=MAX_TICRATE)
    sync: bool | None = None
    low_lag: bool = True
    profile: str | None = None
    skill: Annotated[Skill, BeforeValidator(lowered)] = "full"
    models: Path | None = None
    device: Annotated[Device, BeforeValidator(lowered)] = "auto"
    timeout: float = Field(300.0, gt=0, le=10**6)
    forever: bool = False
    heartbeat: Path | None = None

    @classmethod
    def gather(cls, flags: Mapping[str, Any], file: Path | None) -> "JoinSettings":
        """`flags` holds None for each one that was not given."""
        stored, named = _from_file(file), _from_organiser()

        class Layered(JoinSettings, BaseSettings):
            model_config = SettingsConfigDict(
                env_prefix=PREFIX, env_prefix_target="all", validate_default=False
            )

            @classmethod
            def settings_customise_sources(  # type: ignore[override]
                cls, kind: type[BaseSettings], /, init_settings: Source, **_: Source
            ) -> tuple[Source, ...]:
                lower = InitSettingsSource(kind, named), InitSettingsSource(kind, stored)
                return init_settings, _Variables(kind), *lower

        given = {key: value for key, value in flags.items() if value is not None}
        return validated(
            Layered, given, "", lambda key: f"--{key}" if key in given else PREFIX + key.upper()
        )

    def touch_heartbeat(self) -> None:
        if self.heartbeat is not None:
            with suppress(OSError):  # A full disk must not cost the match.
                self.heartbeat.touch()

    def request(self) -> JoinRequest:
        if self.heartbeat is not None and not os.access(self.heartbeat.parent, os.W_OK):
            raise BadInput(f"cannot write the heartbeat file {self.heartbeat}")
        organiser = Organiser.read()
        organisers_sync = organiser.synchronous and self.host is None  # It describes that host.
        return JoinRequest(
            address=Address.parse(
                (organiser.host or "localhost") if self.host is None else self.host
            ),
            identity=Identity(
                checked_name(self.name),
                organiser.colour if self.color is None else self.color,
                organiser.team if self.team is None else self.team,
            ),
            files=organiser.files(self.wad, self.iwad, self.file),
            player=AgentSpec.checked(self.profile, self.models, self.device, self.skill),
            timeout_s=self.timeout,
            synchronous=organisers_sync if self.sync is None else self.sync,
            ticrate=self.ticrate or organiser.ticrate or TICS_PER_SECOND,
            episodes=self.episodes,
            low_lag=self.low_lag and organiser.ticrate is None,  # A stated rate is obeyed.
        )


class _Variables(EnvSettingsSource):
    def prepare_field_value(self, name: str, field: object, text: Any, _complex: bool) -> Any:
        """Blanks are dropped, as an environment file with CRLF leaves them. Lists are like PATH."""
        if not (text := (text or "").strip()):
            return None
        return text.split(os.pathsep) if name == "file" else text


def _from_file(file: Path | None) -> dict[str, Any]:
    """Read the settings file, if there is one. Its paths start at its own folder."""
    named = file or os.environ.get(f"{PREFIX}CONFIG")
    if not named and not FILE.exists():
        return {}
    file = Path(named or FILE)
    values = validated(JoinSettings, read_toml(file), f"{file}: ").model_dump(exclude_unset=True)
    return {
        **values,
        **{key: file.parent / values[key] for key in _PATHS if key in values},
        "file": [file.parent / path for path in values.get("file", ())],
        "models": models_beside(file.parent, values.get("models")),
        "profile": beside(file.parent, values.get("profile")),
    }


def _from_organiser() -> dict[str, Any]:
    if not (wanted := os.environ.get("CROWDAI_AGENT_NAME")):
        return {}
    if (name := adapted_name(wanted)) != wanted:  # Nobody is there to correct a refused name.
        log.warning("the engine cannot carry the name %r: using %s", wanted[:80], name)
    return {"name": name}
