"""Print docs/api.md's table of frags in a plain ViZDoom loop, with a frame skip or own screen."""

import argparse
import os
import tempfile

import vizdoom

from combobot import Agent

ROWS = {
    "Its own screen, every tic": (1, False),
    "`tics=4`": (4, False),
    "`keep_screen=True`, at 400 x 300 in `CRCGCB` with the weapon drawn": (1, True),
}


def play(seed, flags, tics, keep_screen):
    agent, game = Agent.load(flags.profile, seed=seed), vizdoom.DoomGame()
    game.set_doom_scenario_path(f"{vizdoom.scenarios_path}/{flags.wad}")
    game.set_doom_map(flags.map)
    game.set_window_visible(False)
    game.set_seed(seed)
    game.add_game_args(
        f"-host 1 -deathmatch +timelimit {flags.minutes} +sv_forcerespawn 1 +sv_noautoaim 1 "
        "+sv_respawnprotect 1 +sv_spawnfarthest 1"
    )
    if keep_screen:
        game.set_screen_resolution(vizdoom.ScreenResolution.RES_400X300)
        game.set_screen_format(vizdoom.ScreenFormat.CRCGCB)
    agent.configure(game, keep_screen=keep_screen)
    game.init()
    for _ in range(7):
        game.send_game_command("addbot")
    while not game.is_episode_finished():
        game.make_action(agent.step(game, tics=tics), tics)
    frags = int(game.get_game_variable(vizdoom.GameVariable.FRAGCOUNT))
    game.close()
    return frags


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile")
    parser.add_argument("--wad", default="cig.wad")
    parser.add_argument("--map", default="map02")
    parser.add_argument("--games", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=1.5)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # The engine writes its settings into the working directory.
        for row, settings in ROWS.items():
            frags = [play(flags.first_seed + game, flags, *settings) for game in range(flags.games)]
            print(f"| {row} | {', '.join(map(str, frags))} | {sum(frags)} |", flush=True)
