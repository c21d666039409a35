"""The bot in a plain ViZDoom loop: half a minute against seven built-in bots."""

import vizdoom

from combobot import Agent

agent = Agent.load()
game = vizdoom.DoomGame()
game.set_doom_scenario_path(f"{vizdoom.scenarios_path}/cig.wad")
game.set_doom_map("map02")
game.set_window_visible(False)
game.add_game_args("-host 1 -deathmatch +timelimit 0.5 +sv_forcerespawn 1")
agent.configure(game)
game.init()
for _ in range(7):
    game.send_game_command("addbot")
while not game.is_episode_finished():
    game.make_action(agent.step(game))  # To skip frames: make_action(agent.step(game, tics=4), 4)
print("frags:", int(game.get_game_variable(vizdoom.GameVariable.FRAGCOUNT)))
game.close()
