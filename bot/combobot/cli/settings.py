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

from pydantic import BeforeValidator, Field

from combobot.agent.spec import AgentSpec, beside
from combobot.client.entry import Entry
from combobot.engine.files.organiser import Organiser
from combobot.engine.names import DEFAULT_NAME, Address, adapted_name, checked_name
from combobot.support.errors import BadInput
from combobot.support.toml_files import TomlModel, lowered, read_toml, validated

log = logging.getLogger(__name__)

FILE = Path("combobot.toml")
PREFIX = "COMBOBOT_"
_PATHS = ("wad", "iwad", "models", "heartbeat")


class JoinSettings(TomlModel):
    format: Literal[1] = 1
    host: str | None = None
    wad: Path | None = None
    iwad: Path | None = None
    name: str = DEFAULT_NAME
    profile: str | None = None
    skill: Annotated[Literal["easy", "medium", "hard", "full"], BeforeValidator(lowered)] = "full"
    models: Path | None = None
    device: Annotated[Literal["auto", "cpu", "cuda"], BeforeValidator(lowered)] = "auto"
    timeout: float = Field(300.0, gt=0, le=10**6)
    forever: bool = False
    heartbeat: Path | None = None

    @classmethod
    def gather(cls, flags: Mapping[str, Any], file: Path | None) -> "JoinSettings":
        if file is None and (named := os.environ.get(f"{PREFIX}CONFIG")):
            file = Path(named)
        values: dict[str, Any] = {}
        if file is not None or FILE.exists():
            file = file or FILE
            values = validated(cls, read_toml(file), f"{file}: ").model_dump(exclude_unset=True)
            values |= {key: file.parent / values[key] for key in _PATHS if key in values}
            values["profile"] = beside(file.parent, values.get("profile"))
        if name := os.environ.get("CROWDAI_AGENT_NAME"):
            values["name"] = adapted_name(name)  # and not refused: nobody is there to correct it
            if values["name"] != name:
                log.warning(
                    "the engine cannot carry the name %r: using %s", name[:80], values["name"]
                )
        for key in cls.model_fields:
            if text := os.environ.get(PREFIX + key.upper(), "").strip():
                values[key] = getattr(validated(cls, {key: text}, PREFIX, str.upper), key)
        given = {key: value for key, value in flags.items() if value is not None}
        return validated(cls, values | given, "--")

    def beat(self) -> None:
        if self.heartbeat is not None:
            with suppress(OSError):  # a full disk must not cost the match
                self.heartbeat.touch()

    def entry(self) -> Entry:
        if self.heartbeat is not None and not os.access(self.heartbeat.parent, os.W_OK):
            raise BadInput(f"cannot write the heartbeat file {self.heartbeat}")
        organiser = Organiser.read()
        return Entry(
            address=Address.parse(
                (organiser.host or "localhost") if self.host is None else self.host
            ),
            name=checked_name(self.name),
            files=organiser.files(self.wad, self.iwad),
            player=AgentSpec.checked(self.profile, self.models, self.device, self.skill),
            timeout_s=self.timeout,
            synchronous=organiser.synchronous and self.host is None,
        )
