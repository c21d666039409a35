"""Print the steps that `Sandbox-v0` makes in a second of processor time: [MODELS]"""

import sys
import time

import gymnasium

GAMES, WARM_UP_STEPS, STEPS = 256, 100, 200

for opponent in ("bots", "ace"):
    models = sys.argv[1] if sys.argv[1:] else None
    envs = gymnasium.make_vec(
        "combobot:combobot/Sandbox-v0", GAMES, opponent=opponent, models=models
    )
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(WARM_UP_STEPS + STEPS)]
    for number, action in enumerate(actions):
        if number == WARM_UP_STEPS:
            started = time.process_time()
        envs.step(action)
    print(f"{opponent}: {GAMES * STEPS / (time.process_time() - started):,.0f} steps a second")
