"""A plain ViZDoom entrant that presses buttons at random: random_player.py [HOST WAD]

Without arguments it joins as ./_vizdoom.cfg says, like a competition entry.
"""

import random
import sys

import vizdoom

game = vizdoom.DoomGame()
game.set_window_visible(False)
game.set_mode(vizdoom.Mode.ASYNC_PLAYER)
game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
game.add_game_args("+name random")
if len(sys.argv) == 3:
    game.add_game_args(f"-join {sys.argv[1]}")
    game.set_doom_scenario_path(sys.argv[2])
buttons = ["ATTACK", "MOVE_FORWARD", "TURN_LEFT", "TURN_RIGHT"]
game.set_available_buttons([getattr(vizdoom.Button, name) for name in buttons])

game.init()
while not game.is_episode_finished():
    game.make_action([random.random() < 0.5 for _ in buttons])
game.close()
