"""A memory that is fed the same scene for some tics at a time."""

from dataclasses import replace

import numpy as np

from builders import scene
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.tracker import TrackerSettings
from combobot.world.controls import Controls
from combobot.world.observation import Observation

FRAMES = np.random.default_rng(0).integers(0, 256, (16, 180, 320, 3), np.uint8)


class Life:
    def __init__(self, **settings):
        self.memory, self.tic = Memory(TrackerSettings(**settings)), 0

    def live(self, tics, controls=None, seen=None, frozen=False, **changes):
        seen = replace(seen or scene(walk=600), **changes)
        for _ in range(tics):
            self.tic += 1
            frame = FRAMES[0 if frozen else self.tic % len(FRAMES)]
            latest = self.memory.follow(Observation(self.tic, frame, seen.status), seen)
            self.memory.acted(controls or Controls())
        return latest
