"""RIDE (Raileanu and Rocktäschel 2020), on ICM's features: a step's impact, less for each revisit.

mario-a3c train --reward none --curiosity examples.bonus:RIDE
"""

from collections import Counter, defaultdict

import numpy as np

from mario_a3c.curiosity.icm import ICM


class RIDE(ICM):
    def reset(self):
        self.visits = defaultdict(Counter)  # in each game's episode

    def bonus(self, steps):
        impact = np.linalg.norm(np.diff(steps.features, axis=0), axis=-1)
        for (step, game), has_ended in np.ndenumerate(steps.ended):
            if has_ended:
                self.visits[game].clear()
            view = steps.observations[step + 1, game].round().astype(int).tobytes()
            self.visits[game][view] += 1
            impact[step, game] /= np.sqrt(self.visits[game][view])
        return impact
