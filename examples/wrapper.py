"""Makes a death cost more in training. Scores stay the game's own.

mario-a3c train --wrapper examples.wrapper:Cautious
"""

import gymnasium as gym

DEATH_PENALTY = 5


class Cautious(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        if info["dead"]:
            reward -= DEATH_PENALTY
        return observation, reward, terminated, truncated, info
