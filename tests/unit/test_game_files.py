"""Map packs, the organiser's file, the bots file and plain text, without an engine."""

import errno
import os
import pickle
import struct
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import wad_bytes
from combobot.cli.settings import JoinSettings
from combobot.engine.files import assets
from combobot.engine.files.bots_file import parse_bots, read_bots
from combobot.engine.files.holdout import held_out_maps
from combobot.engine.files.organiser import Organiser, write_here
from combobot.engine.files.wad import Wad
from combobot.engine.names import Address, Identity
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.support.errors import BadInput, CombobotError
from combobot.support.files import read_text, write_atomically
from combobot_training.common.maps import training_maps
from packs import one_map, write_pack, write_pk3

SAVED_AS = [
    pytest.param(lambda text: text.encode(), id="plain"),
    pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
    pytest.param(lambda text: text.replace("\n", "\r").encode("utf-16"), id="utf-16"),
    pytest.param(lambda text: text.encode("cp1252"), id="windows-1252"),
]
BOTS = """// Zoë's bots
{
    name "Big Al"  ; the strong one
    AIMING 090
    color "ff 00 00"
    team Red
    /* isp 10 */
}
{name Bo skin base}
"""


@pytest.mark.parametrize("save", SAVED_AS)
@pytest.mark.parametrize("text", ["", "a=1", 'name = "Zoë"\n', "# größe – 5 €\n", "{}{}[]<>|~^\n"])  # noqa: RUF001
def test_short_text_reads_the_same_however_it_is_saved(save, text):
    Path("a").write_bytes(save(text))
    assert read_text(Path("a"), "the file") == text


def test_a_full_disk_names_the_path_and_leaves_the_old_file_alone(here, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(Path("result.json"), b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CombobotError, match=r"cannot write result\.json: No space"):
        write_atomically(Path("result.json"), b"new")
    assert [(path.name, path.read_bytes()) for path in here.iterdir()] == [("result.json", b"old")]


def test_each_map_comes_from_the_last_file_that_has_it(here):
    pk3, wad, patch = write_pack(here)
    (later := here / "later.wad").write_bytes(one_map("MAP08"))
    files = GameFiles.checked(more=[patch, pk3, wad, later])
    assert (files.wad, files.more) == (pk3, (patch, wad, later))
    found = {name: source.path for name, source in files.maps.items()}
    assert found == {"map07": pk3, "map08": later, "map09": wad}
    assert files.require_map(None) == "map07"
    assert GameFiles.checked(more=[patch]).require_map(None) == "map02"
    with pytest.raises(BadInput, match="--file"):
        GameFiles.checked(patch)


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread(here):
    content = bytearray(write_pk3(here / "a.pk3", {"a.wad": b"x"}).read_bytes())
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, 513 << 20)
    (here / "a.pk3").write_bytes(content)
    with pytest.raises(BadInput, match="unpacks to over the limit of 512 MB"):
        Wad.open(here / "a.pk3")


@pytest.fixture(scope="module")
def small_pk3(tmp_path_factory):
    inner = wad_bytes([("MAP01", b""), ("THINGS", struct.pack("<5h", 0, 0, 0, 11, 7))])
    return write_pk3(tmp_path_factory.mktemp("pk3") / "a.pk3", {"maps/e1m1.wad": inner})


@given(st.dictionaries(st.integers(0, 170), st.integers(0, 255), max_size=4))
def test_a_damaged_archive_is_refused_or_read(small_pk3, damage):
    path = small_pk3.with_name("damaged.pk3")
    path.write_bytes(bytes(damage.get(at, byte) for at, byte in enumerate(small_pk3.read_bytes())))
    try:
        assert GameFiles(path, path).require_map(None) == "e1m1"
    except BadInput:
        assert damage


def test_an_evaluation_wad_is_known_inside_an_archive(here):
    inner = assets.scenario("cig_with_unknown.wad").read_bytes()
    with zipfile.ZipFile(here / "a.pk3", "w") as archive:
        archive.writestr("mine.wad", inner)
    assert "map04" in held_out_maps(Wad.open(here / "a.pk3"))


@pytest.mark.parametrize("kind", [1, 11])
@pytest.mark.parametrize("form", ["doom", "hexen", "text"])
def test_a_map_needs_a_deathmatch_start(here, form, kind):
    lumps = {
        "doom": [("THINGS", struct.pack("<5h", 11, 11, 11, kind, 11))],
        "hexen": [("THINGS", struct.pack("<10h", *[11] * 5, kind, *[11] * 4)), ("BEHAVIOR", b"")],
        "text": [("TEXTMAP", b"//thing{type=11;}\nThing // 0\n{ x = 11; Type = %d; }" % kind)],
    }[form]
    (here / "a.wad").write_bytes(wad_bytes([("MAP01", b""), *lumps]))
    files = GameFiles.checked(here / "a.wad")
    if kind == 11:
        assert files.require_map("MAP01") == "map01"
    else:
        with pytest.raises(BadInput, match="no deathmatch starts"):
            files.require_map("MAP01")


@pytest.mark.parametrize(
    ("lump", "saying"),
    [
        (("THINGS", struct.pack("<4h", 0, 0, 0, 11)), "no deathmatch starts"),
        (("TEXTMAP", b"thing { x = here; type = 11; }"), "damaged start"),
    ],
)
def test_a_start_that_a_host_could_not_read_is_refused_beforehand(here, lump, saying):
    (here / "a.wad").write_bytes(wad_bytes([("MAP01", b""), lump]))
    with pytest.raises(BadInput, match=saying):
        GameFiles.checked(here / "a.wad").require_map("MAP01")


@pytest.mark.parametrize("save", SAVED_AS)
def test_the_organisers_file_is_read_as_the_engine_reads_it(here, save, caplog):
    pk3, wad, patch = write_pack(here)
    iwad = assets.freedoom().with_stem("freedoom1")
    text = (
        "doom_scenario_path = cig_with_unknown\nmode = PLAYER\nmode =\nTICRATE = 70\t# é\n"
        "window_visible = False\nscreen_format = GRAY8\ngame_args = -file gone.wad\ngame_args =\n"
        "game_args += -FILE Pack.PK3 more -deh weak -iwad freedoom1.wad +colorset 3 +name x\n"
    )
    Path("_vizdoom.cfg").write_bytes(save(text))
    request = JoinSettings.gather({}, None).request()
    assert request.files == GameFiles(
        assets.scenario("cig_with_unknown.wad"), iwad, (pk3, wad, patch)
    )
    assert (request.synchronous, request.ticrate, request.identity.colour) == (True, 70, 3)
    assert caplog.messages == ["_vizdoom.cfg: ignoring screen_format, +name"]


def test_the_file_that_we_write_for_an_entrant_names_all_of_the_game(here, monkeypatch):
    pk3, wad, patch = write_pack(here)
    (here / "entrant").mkdir()
    monkeypatch.chdir(here / "entrant")
    files = GameFiles.checked(pk3, more=[wad, patch])
    found = Organiser.read(write_here(Address("127.0.0.1", 7), files, Identity("a", team=1)))
    assert (found.host, found.team, found.ignored) == ("127.0.0.1:7", 1, ())
    assert [path.resolve() for path in found.files(None, None).paths] == [
        path.resolve() for path in files.paths
    ]


@pytest.mark.parametrize("save", SAVED_AS)
def test_the_settings_file_takes_every_flag_of_a_host(here, save, monkeypatch):
    _, wad, patch = write_pack(here)
    text = (
        'File = "weak.deh"\ncolour = "Light Grey"\nteam = "Red"  # é\nepisodes = 3\nsync = true\n'
    )
    Path("combobot.toml").write_bytes(save(text))
    request = JoinSettings.gather({"host": "127.0.0.1", "ticrate": 70}, None).request()
    assert (request.identity, request.files.more) == (Identity("combobot", 4, 1), (patch,))
    assert (request.episodes, request.synchronous, request.ticrate) == (3, True, 70)
    monkeypatch.setenv("COMBOBOT_FILE", os.pathsep.join(("more.wad", "weak.deh")))
    assert JoinSettings.gather({}, None).request().files.paths[:2] == (wad, patch)


@pytest.mark.parametrize("save", SAVED_AS)
def test_the_bots_file_as_editors_save_it(save):
    Path("bots.cfg").write_bytes(save(BOTS))
    assert [(bot.name, bot.team, dict(bot.settings)) for bot in read_bots(Path("bots.cfg"))] == [
        ("Big Al", 1, {"aiming": "90", "color": "ff 00 00"}),
        ("Bo", None, {"skin": "base"}),
    ]


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("", "holds no bot"),
        ("\n\nname Al", "line 3: a bot starts with {"),
        ("{ name Al", "no closing }"),
        ("{ name Big Al }", "put quotes"),
        ("{ aiming 5 }", "no name"),
        ("{ name Al aiming 101 }", "aiming must be from 0 to 100"),
        ("{ name Al skin a\\b }", "only letters"),
        ("{ name Al\n aming 90 }", "line 2: 'aming' is not one of a bot's keys: name, aiming"),
        ("{ name Al isp 5\n ISP 6 }", "line 2: this bot has two values for isp"),
        ("{ name Al }\n{ name Иван }", "line 2: the engine cannot carry the name 'Иван'"),
        ("{ name Zoe }\n{ name zoë }", "line 2: two bots are called 'zoe'"),
        ("{ name Al\n\n team gold }", "line 3: this match's teams are blue, red, and not gold"),
    ],
)
def test_a_mistake_in_the_bots_file_is_named(text, saying):
    with pytest.raises(BadInput, match=saying):
        parse_bots(text, Path("bots.cfg"), teams=2)


@given(st.lists(st.sampled_from([*BOTS.split(), "\n", "{ name x }"]) | st.text(max_size=3)))
def test_any_bots_file_is_refused_or_written_again_unchanged(words):
    try:
        bots = parse_bots(" ".join(words), Path("a"))
    except BadInput:
        return
    written = "".join(bot.config() for bot in bots)
    assert "".join(bot.config() for bot in parse_bots(written, Path("a"))) == written


def test_bots_are_dealt_to_the_teams_after_the_players():
    setup = Setup(GameFiles.checked(), "map02", Rules(teams=3), bots=4).with_bots_in_teams(2)
    assert [bot.team for bot in setup.bots] == [2, 0, 1, 2]


@pytest.mark.parametrize(
    ("rules", "saying"),
    [
        ({"teams": 1}, "2 to 4 teams"),
        ({"game_args": "+skill 5 -FILE a.wad"}, "use --file"),
        ({"game_args": "skill 5"}, "start with"),
        ({"game_args": "+name é"}, "ASCII"),
    ],
)
def test_bad_rules(rules, saying):
    with pytest.raises(BadInput, match=saying):
        Rules(**rules)


def test_training_takes_further_files_and_still_keeps_evaluation_maps_out(here):
    pk3, _, patch = write_pack(here)
    found = training_maps([pk3], [], None, here, [patch, assets.scenario("cig_with_unknown.wad")])
    assert [one.key for one in found] == [
        *("pack-map07", "pack-map08", "cig_with_unknown-map01", "cig_with_unknown-map02")
    ]
    assert all(one.files.wad == pk3 and one.files.more[0] == patch for one in found)


def test_a_wad_in_an_archive_is_unpacked_once_however_many_maps_it_has(monkeypatch):
    things = struct.pack("<5h", 0, 0, 0, 11, 7)
    inner = wad_bytes([one for n in range(128) for one in ((f"M{n}", b""), ("THINGS", things))])
    files, reads = GameFiles.checked(write_pk3(Path("a.pk3"), {"inner.wad": inner})), []
    read = zipfile.ZipFile.read
    monkeypatch.setattr(zipfile.ZipFile, "read", lambda *given: reads.append(1) or read(*given))
    assert len([files.require_map(name) for name in files.deathmatch_maps()]) == 128
    assert len(reads) == 1
    assert len(pickle.dumps(files)) < 1000


def test_the_limit_on_lumps_holds_for_a_whole_archive(monkeypatch):
    monkeypatch.setattr("combobot.engine.files.wad.LIMIT_LUMPS", 10)
    six = wad_bytes([("A", b"")] * 6)
    with pytest.raises(BadInput, match="over the limit of 10 lumps"):
        Wad.open(write_pk3(Path("a.pk3"), {"a.wad": six, "b.wad": six}))
