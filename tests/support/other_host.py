"""Someone else's host, as a plain ViZDoom script that knows nothing of combobot."""

import argparse
import json
import os
import subprocess
import tempfile
import time

import vizdoom


def stall(seconds):
    """A moment from now, this process stands still as on a busy machine, and its engine runs on."""
    script = f"sleep 0.05; kill -STOP $PPID; sleep {seconds}; kill -CONT $PPID"
    subprocess.Popen(["sh", "-c", script])


def host(flags):
    game = vizdoom.DoomGame()
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_doom_scenario_path(flags.wad)
    if flags.iwad:
        game.set_doom_game_path(flags.iwad)
    game.set_doom_map(flags.maps[0])
    game.set_mode(vizdoom.Mode.PLAYER if flags.sync else vizdoom.Mode.ASYNC_PLAYER)
    game.set_ticrate(flags.ticrate)
    if flags.sync:
        game.set_episode_timeout(flags.tics)
    else:
        game.add_game_args(f"+timelimit {flags.tics / 35 / 60:f}")
    game.add_game_args(
        f"-host {1 + flags.guests} -port {flags.port} -deathmatch +name host +sv_forcerespawn 1 "
        f"+sv_noautoaim 1 +sv_noexit 1 +viz_connect_timeout 120 {flags.args}"
    )
    game.init()
    for _ in range(flags.bots):
        game.send_game_command("addbot")
    for number, name in enumerate(flags.maps):
        if number:
            game.set_doom_map(name)
            game.new_episode()
        while not game.is_episode_finished():
            time.sleep(flags.think_ms / 1000)
            if flags.stall_s and game.get_episode_time() > flags.tics - 12:
                stall(flags.stall_s)
                game.advance_action(21)
            game.advance_action(1 if flags.sync else 7)
        state = game.get_server_state()
        slots = zip(state.players_names, state.players_frags, state.players_in_game, strict=True)
        players = [{"name": name, "frags": frags} for name, frags, present in slots if present]
        print(json.dumps({"map": name, "players": players}), flush=True)
    time.sleep(0 if flags.sync else 1)
    game.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("--wad", default=f"{vizdoom.scenarios_path}/cig.wad")
    parser.add_argument("--iwad")
    parser.add_argument("--maps", nargs="+", default=["map02"], help="one an episode")
    parser.add_argument("--tics", type=int, default=70, help="of an episode")
    parser.add_argument("--ticrate", type=int, default=35)
    parser.add_argument("--sync", action="store_true")
    parser.add_argument("--think-ms", type=float, default=0.0, help="before each move")
    parser.add_argument("--stall-s", type=float, default=0.0, help="just before an episode ends")
    parser.add_argument("--guests", type=int, default=1)
    parser.add_argument("--bots", type=int, default=0)
    parser.add_argument("--args", default="", help="further engine arguments")
    os.environ["ALSOFT_DRIVERS"] = "-jack,"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        host(parser.parse_args())
