"""Train Stable-Baselines3's PPO in the sandbox, then play a real match: train_ppo.py [STEPS]"""

import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np

import combobot

WEIGHTS, CUTS = Path(__file__).with_suffix(".onnx"), np.cumsum([17, 19, 2, 8, 4, 3]).tolist()
REWARDS = {"damage": 0.01, "weapons": 0.3, "new_ground": 0.1, "turns": -0.01, "switches": -0.02}

if __name__ == "__main__":
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecEnv, VecMonitor

    class Sandbox(VecEnv):  # Stable-Baselines3 has a vector interface of its own.
        close = get_attr = set_attr = env_method = env_is_wrapped = lambda *_: [None]

        def reset(self):
            return envs.reset(seed=1)[0]

        def step_async(self, actions):
            self.stepped = envs.step(actions)

        def step_wait(self):
            seen, frags, _, over, info = self.stepped
            rewards = frags + sum(weight * info[event] for event, weight in REWARDS.items())
            return seen, rewards, over, [{} for _ in over]

    envs = gymnasium.make_vec("combobot/Sandbox-v0", 256, minutes=0.5, respawn_delay=0)
    sandbox = VecMonitor(Sandbox(256, envs.single_observation_space, envs.single_action_space))
    settings = {"n_steps": 32, "batch_size": 1024, "n_epochs": 3, "gamma": 0.97, "seed": 1}
    model = PPO("MlpPolicy", sandbox, lambda left: 1.5e-3 * left, verbose=1, **settings)
    # Chance would spin, change weapons and jump all the time, and so never get a frag.
    _, look, _, weapon, _, _, jump = model.policy.action_net.bias.data.tensor_split(CUTS)
    look[0], look[16], weapon[0], jump[0] = 3, 3, 5, 3
    policy = model.learn(int(sys.argv[1]) if sys.argv[1:] else 10_000_000).policy.cpu()
    network = torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net).eval()
    torch.onnx.export(network, (torch.zeros(551),), WEIGHTS, input_names=["x"], external_data=False)
    match = ["match", "--profile", __file__, "--minutes", "1"]
    subprocess.run([sys.executable, "-m", "combobot", *match], check=True)
else:  # As a profile, this file plays the exported network, and needs no torch.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(WEIGHTS, options, ["CPUExecutionProvider"])

    def act(observation):
        logits = session.run(None, {"x": observation})[0] + 0.5 * np.random.gumbel(size=55)
        return [head.argmax() for head in np.split(logits, CUTS)]

    PROFILE = combobot.Profile.from_policy(act)
