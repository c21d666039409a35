"""Train Stable-Baselines3's PPO against the bot: train_ppo.py [STEPS [ENVIRONMENTS]]"""

import sys

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import SubprocVecEnv

SETTINGS = {"observation": "scene", "actions": "discrete", "frame_skip": 4, "minutes": 0.5}


class RewardDamage(gymnasium.Wrapper):
    """A beginner seldom frags, so 100 points of damage are worth a frag too."""

    def reset(self, **keywords):
        self.dealt = 0
        return super().reset(**keywords)

    def step(self, action):
        observation, reward, terminated, truncated, info = super().step(action)
        reward += (info["damage_dealt"] - self.dealt) / 100
        self.dealt = info["damage_dealt"]
        return observation, reward, terminated, truncated, info


def make_env():
    env = gymnasium.make("combobot:combobot/Deathmatch-v0", skill="easy", bots=6, **SETTINGS)
    return Monitor(RewardDamage(env))


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    envs = SubprocVecEnv([make_env] * (int(sys.argv[2]) if len(sys.argv) > 2 else 4))
    model = PPO("MlpPolicy", envs, n_steps=512, gamma=0.95, device="cpu", seed=1, verbose=1)
    model.learn(steps).save("ppo_deathmatch")
    envs.close()
