from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from combobot.cli.settings import JoinSettings
from combobot.engine.files import assets
from combobot.engine.files.organiser import Organiser
from combobot.engine.names import Address, adapted_name, checked_name
from combobot.support.errors import BadInput

ORGANISERS = """\
# Lines starting with # are comments.
doom_scenario_path = cig_with_unknown.wad
available_buttons = {
    ATTACK
}
mode = PLAYER
game_args += +colorset 3
#game_args += -join elsewhere
game_args += -join 10.0.0.7 -port 5030
"""


def is_one_plain_word(text):
    printable = text.isascii() and text.isprintable() and text.split() == [text]
    return printable and text[0] not in "-+@$" and not set(text) & set(';"\\$%/')


@given(st.text())
def test_any_name_adapts_to_one_plain_word(text):
    name = adapted_name(text)
    assert is_one_plain_word(name)
    assert checked_name(name) == name


@pytest.mark.parametrize(
    "name", ["", "Bob Smith", "a;quit", "+sv_cheats", "$name", "Zoë", "x" * 255]
)
def test_a_name_that_the_engine_would_change_is_refused(name):
    with pytest.raises(BadInput, match="name"):
        checked_name(name)


@given(st.text() | st.text("0123456789.:-+ ;ab"))
def test_an_address_is_refused_or_one_plain_word(text):
    try:
        address = Address.parse(text)
    except BadInput:
        return
    assert is_one_plain_word(str(address))
    assert Address.parse(str(address)) == address


@pytest.mark.parametrize(
    "text", ["", "a b", "h:0", "h:65536", "h:x", "-host", "1.2.3", "1.2.3.256", "::1"]
)
def test_bad_addresses(text):
    with pytest.raises(BadInput, match="address"):
        Address.parse(text)


@pytest.mark.parametrize(
    "saved",
    [
        ORGANISERS.encode(),
        ORGANISERS.replace("\n", "\r\n").encode("utf-8-sig"),
        ORGANISERS.encode("utf-16"),
        ORGANISERS.replace(" = ", "\t=").replace("doom_scenario_path", "DoomScenarioPath").encode(),
        ORGANISERS.replace("PLAYER", "player # é").encode("cp1252"),
    ],
)
def test_the_organisers_file_as_editors_save_it(here, saved):
    Path("_vizdoom.cfg").write_bytes(saved)
    entry = JoinSettings.gather({}, None).request()
    assert (entry.address, entry.synchronous) == (Address("10.0.0.7", 5030), True)
    assert entry.files.wad == assets.scenario("cig_with_unknown.wad")


@given(st.lists(st.sampled_from([*ORGANISERS.split(), "\n", "\0", "=", '"']) | st.text(max_size=4)))
def test_any_organisers_file_is_read_or_refused_by_name(words):
    try:
        assert isinstance(Organiser.parse(" ".join(words), Path("x.cfg")), Organiser)
    except BadInput as error:
        assert str(error).startswith("x.cfg: ")


def test_the_order_of_settings(here, monkeypatch, caplog):
    def name(**flags):
        return JoinSettings.gather(flags, None).request().identity.name

    assert name() == "combobot"
    Path("combobot.toml").write_text('Name = "file"')
    assert name() == "file"
    monkeypatch.setenv("CROWDAI_AGENT_NAME", "Zoë +quit")
    assert name() == "Zoe_+quit"
    assert "cannot carry" in caplog.text
    monkeypatch.setenv("COMBOBOT_NAME", "variable")
    assert (name(), name(name="flag")) == ("variable", "flag")


def test_paths_start_at_the_settings_file(here):
    Path("conf").mkdir()
    Path("conf/a.toml").write_text('wad = "my maps.wad"')
    assert JoinSettings.gather({}, Path("conf/a.toml")).wad == Path("conf/my maps.wad")


def test_a_bad_setting_is_named_as_the_user_wrote_it(here, monkeypatch):
    with pytest.raises(BadInput, match=r"^--timeout: "):
        JoinSettings.gather({"timeout": float("nan")}, None)
    monkeypatch.setenv("COMBOBOT_TIMEOUT", "soon")
    with pytest.raises(BadInput, match=r"^COMBOBOT_TIMEOUT: "):
        JoinSettings.gather({}, None)
    Path("combobot.toml").write_text("hots = 1")
    with pytest.raises(BadInput, match=r"^combobot.toml: hots: unknown key"):
        JoinSettings.gather({}, None)


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ('name =\xa0"Blue"', r"column 7\): that character is NO-BREAK SPACE$"),
        ("name = \u201cBlue\u201d", "that character is LEFT DOUBLE QUOTATION MARK$"),
        ("name = Blue", r"column 8\)$"),
        ("name =", r"end of document\)$"),
    ],
)
def test_a_pasted_character_that_breaks_a_settings_file_is_named(here, line, saying):
    Path("combobot.toml").write_text(f"format = 1\r\n{line}", encoding="utf-8-sig")
    with pytest.raises(BadInput, match=saying):
        JoinSettings.gather({}, None)


def test_the_organisers_wad_is_found_though_its_name_was_pasted_with_a_no_break_space(here):
    Path("final maps.wad").touch()
    Path("_vizdoom.cfg").write_text("doom_scenario_path = final\xa0maps.wad", encoding="utf-8")
    assert Organiser.read().wad == Path("final maps.wad")


def test_variables_have_the_prefix_and_may_come_from_a_file_with_crlf(here, monkeypatch):
    for name in ("FILE", "COLOR", "HOST", "NAME"):
        monkeypatch.setenv(name, "not ours")
    Path("combobot.toml").write_text('colour = "red"\nepisodes = 2\nskill = "hard"')
    monkeypatch.setenv("COMBOBOT_SKILL", "Easy\r")
    monkeypatch.setenv("COMBOBOT_EPISODES", "\r")
    settings = JoinSettings.gather({}, None)
    assert (settings.file, settings.host, settings.name) == ([], None, "combobot")
    assert (settings.color, settings.episodes, settings.skill) == (3, 2, "easy")
    monkeypatch.setenv("COMBOBOT_COLOR", "gray")
    assert JoinSettings.gather({}, None).color == 1
    assert JoinSettings.gather({"color": "green"}, None).color == 0
