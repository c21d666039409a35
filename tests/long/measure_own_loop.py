"""Measure the bot's frags in a plain ViZDoom loop, with a frame skip or the user's own screen."""

import argparse
import os
import tempfile

import vizdoom

from combobot import Agent


def play(seed, flags):
    agent, game = Agent.load(flags.profile, seed=seed), vizdoom.DoomGame()
    game.set_doom_scenario_path(f"{vizdoom.scenarios_path}/{flags.wad}")
    game.set_doom_map(flags.map)
    game.set_window_visible(False)
    game.set_seed(seed)
    game.add_game_args(
        f"-host 1 -deathmatch +timelimit {flags.minutes} +sv_forcerespawn 1 +sv_noautoaim 1 "
        "+sv_respawnprotect 1 +sv_spawnfarthest 1"
    )
    if flags.screen:
        game.set_screen_resolution(getattr(vizdoom.ScreenResolution, f"RES_{flags.screen.upper()}"))
        game.set_screen_format(getattr(vizdoom.ScreenFormat, flags.format))
    agent.configure(game, keep_screen=bool(flags.screen))
    game.init()
    for _ in range(7):
        game.send_game_command("addbot")
    while not game.is_episode_finished():
        game.make_action(agent.step(game, tics=flags.tics), flags.tics)
    frags = int(game.get_game_variable(vizdoom.GameVariable.FRAGCOUNT))
    game.close()
    return frags


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tics", type=int, default=1)
    parser.add_argument("--screen", help="such as 400x300, with ViZDoom's default rendering")
    parser.add_argument("--format", default="CRCGCB")
    parser.add_argument("--profile")
    parser.add_argument("--wad", default="cig.wad")
    parser.add_argument("--map", default="map02")
    parser.add_argument("--games", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=2)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # The engine writes its settings into the working directory.
        frags = [play(flags.first_seed + game, flags) for game in range(flags.games)]
    print(f"frags: {frags}, {sum(frags)} in all")
