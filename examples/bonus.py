"""RIDE (Raileanu and Rocktäschel 2020), on ICM's features.

A step is paid its impact, which is how far it moved in the features, divided by the square root of
the number of times that the episode has reached this view.

mario-a3c train --reward none --curiosity examples.bonus:RIDE
"""

from collections import Counter, defaultdict

import numpy as np

from mario_a3c.curiosity.icm import ICM


class RIDE(ICM):
    def reset(self):
        self.visits = defaultdict(Counter)  # for each game, the count of each view in its episode

    def bonus(self, steps):
        changes = np.diff(steps.features, axis=0)  # [steps, games, features]
        impact = np.linalg.norm(changes, axis=-1)
        for (step, game), has_ended in np.ndenumerate(steps.ended):
            if has_ended:
                self.visits[game].clear()
            # Rounded, so that views which are nearly the same count as one.
            view = steps.observations[step + 1, game].round().astype(int).tobytes()
            self.visits[game][view] += 1
            impact[step, game] /= np.sqrt(self.visits[game][view])
        return impact
