"""Makes a death cost more in training. Scores stay the game's own.

mario-a3c train --wrapper examples.wrapper:Cautious
"""

import gymnasium as gym


class Cautious(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward - 5 * info["dead"], terminated, truncated, info
