"""Who gets into a game, how they start, and what the host says of them."""

import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from builders import lumps_of, wad_bytes
from combobot.agent.spec import AgentSpec
from combobot.arena.match import referee, relay
from combobot.arena.match.command import Command
from combobot.arena.match.entrants import Entrant
from combobot.arena.match.host import claim_port
from combobot.engine.process import cleanup
from combobot.engine.process.output import LIMIT_BYTES
from combobot.engine.process.parent import EngineProcess, call_in_child
from combobot.engine.setup import Bot, GameFiles, Rules, Setup
from combobot.engine.turns import Lobby
from combobot.support.errors import EngineLost
from harness import BOT, RANDOM_PLAYER, wait_until
from host_probes import (
    die_and_leave,
    idle_through_the_starts,
    join_uninvited,
    meet_in_lockstep,
    own_and_hosts_scores,
    scores_read_before_and_after,
)
from rooms import DEADLY, write_rooms

SHORT = Setup(GameFiles.checked(), "map02", Rules(0.02), bots=0)
VOID = "void: a stranger named 'Mallory'"
needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare")
    or subprocess.run(["unshare", "-rnm", "true"], capture_output=True, check=False).returncode,
    reason="this system allows no namespaces",
)


def stranger_at(port):
    return EngineProcess(join_uninvited, SHORT.files, port)


def test_nobody_is_telefragged_even_with_more_players_than_starts():
    """The map has 11 starts. The later episodes are restarts of the same engine."""
    setup = replace(SHORT, rules=Rules(), bots=12, seed=3)
    assert call_in_child(idle_through_the_starts, setup, 5) == [(13, 0)] * 5


def test_a_guest_that_leaves_between_two_readings_keeps_its_last_score(tmp_path):
    wad = write_rooms(tmp_path / "pit.wad", [(400, DEADLY)], 50, more_starts=[300])
    setup, port = Setup(GameFiles.checked(wad), "map01", bots=0), claim_port()
    with EngineProcess(die_and_leave, setup.files, port):
        (score,) = call_in_child(scores_read_before_and_after, setup, port)
    assert (score.frags, score.present) == (-1, False)


@pytest.mark.parametrize("teams", [0, 2])
def test_the_host_counts_deaths_whatever_the_obituaries_say(tmp_path, teams):
    """The mod names the killer first. In team play the engine names no victim of a team-mate."""
    starts = range(150, 600, 100)
    wad = write_rooms(tmp_path / "room.wad", [(600, {})], 50, more_starts=starts, pickup=2003)
    mod = b'actor Puff2 : BulletPuff replaces BulletPuff { Obituary "%k sent %o up in smoke." }'
    wad.write_bytes(wad_bytes([*lumps_of(wad), ("DECORATE", mod)]))
    bots = tuple(
        Bot(f"Bot{number}", 100, team=number % 2 if teams else None) for number in range(5)
    )
    rules = Rules(respawn_delay_s=0, teams=teams, game_args="+sv_infiniteammo 1 +team 0")
    setup = Setup(GameFiles.checked(wad), "map01", rules, bots, seed=1)
    own_deaths, scores = call_in_child(own_and_hosts_scores, setup, 90)
    assert scores[0].deaths == own_deaths > 0
    team_kills = sum(score.team_kills for score in scores)
    assert (team_kills > 0) == bool(teams)
    # A death gives someone a frag, unless it is a team kill or a suicide, which cost one.
    lost = (sum(score.deaths - score.frags for score in scores)) / 2
    assert lost.is_integer() and lost >= team_kills


def test_a_crash_that_bots_cause_is_named(tmp_path):
    """The engine crashes when a bot must respawn and finds no free start of any kind."""
    wad = write_rooms(tmp_path / "trap.wad", [(300, DEADLY)], 100)
    wad.write_bytes(wad.read_bytes().replace(b"type = 1;", b"type = 0;"))
    setup = Setup(GameFiles.checked(wad), "map01", Rules(0.2, respawn_delay_s=0), bots=3, seed=1)
    with pytest.raises(EngineLost, match=r"crashed on map01 of trap\.wad after bots were added"):
        call_in_child(own_and_hosts_scores, setup, 12)


@needs_namespaces
def test_a_full_dev_shm_is_named(box):
    host = shlex.join([*BOT, "host", "--players", "0", "--port", str(claim_port())])
    script = f"mount -t tmpfs -o size=256k tmpfs /dev/shm && exec {host}"
    run = box.start(["unshare", "-rm", "sh", "-c", script]).wait(1)
    assert "/dev/shm is full" in run.err.splitlines()[-1]


@needs_namespaces
def test_only_commands_listen_outside_the_games_own_network():
    """Our player and the command also send to each other, across the two networks."""
    ours = Entrant("ours", AgentSpec.checked("paper", None, "cpu", "full"))
    rival = Entrant("rival", Command.checked(RANDOM_PLAYER, Path.cwd()))
    listening = {}

    def watch(board):
        if board.tic and not listening:
            for engine in filter(cleanup.instance_id_of, psutil.Process().children(recursive=True)):
                listening[engine.pid] = bool(cleanup.udp_port(engine))

    match = referee.Referee(referee.Match(SHORT, (rival, ours)), watch)
    match.play()
    assert sorted(listening.values()) == [False, False, True]
    assert match.names_by_slot() == {1: "rival", 2: "ours"}
    second, first = match.result().players
    assert (first.forfeit, second.forfeit, first.report.out_of_sync) == (None, None, False)


def test_without_a_private_network_a_stranger_voids_the_match_by_name(monkeypatch):
    port = claim_port()
    monkeypatch.setattr(relay, "private_network", lambda _: (None, []))
    monkeypatch.setattr(referee, "claim_port", lambda: port)
    slow = Entrant("slow", Command.checked(["sleep", "600"], Path.cwd()))
    with stranger_at(port), pytest.raises(EngineLost, match=VOID):
        referee.Referee(referee.Match(SHORT, (slow,)), lambda _: None).play()


def test_a_lockstep_game_on_an_open_network_names_a_stranger_too():
    lobby = replace(Lobby.on_free_ports(1), network=None)
    with stranger_at(lobby.port), pytest.raises(EngineLost, match=VOID):
        call_in_child(meet_in_lockstep, SHORT, lobby, True)


@needs_namespaces
def test_a_lockstep_lobby_cannot_be_reached_from_outside():
    with EngineProcess(meet_in_lockstep, SHORT, lobby := Lobby.on_free_ports(1), True) as host:
        wait_until(lambda: host.log.has_said("Waiting for players"), "the lobby")
        assert claim_port(lobby.port) == lobby.port  # Nothing listens there.
        call_in_child(meet_in_lockstep, SHORT, lobby, False)


def test_a_match_whose_only_rival_crashes_ends_at_once_and_fails(box):
    rival = shlex.join(
        [sys.executable, "-c", f"print('x' * {2 * LIMIT_BYTES}); exit('no weights')"]
    )
    run = box.bot("match", "--bots", 0, "--minutes", 60, "--player", rival).wait(4)
    assert "forfeits: never played: exited with status 1 after saying 'no weights'" in run.err
    assert "no rival joined" in run.err.splitlines()[-1]
