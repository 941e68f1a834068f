"""A player with no network, scored and filmed by the same protocol as an agent.

python examples/player.py
"""

import mario_a3c

RUN, RUN_AND_JUMP = 3, 4  # of mario_a3c.wrappers.ACTION_SETS["simple"]


class Hopper:
    def reset(self, seed=None):
        self.steps = 0

    def act(self, observation):
        self.steps += 1
        return RUN_AND_JUMP if self.steps % 10 else RUN


if __name__ == "__main__":
    for name, player in {"hopper": Hopper(), "random": "random"}.items():
        print(name, mario_a3c.evaluate(player, env="1-3", episodes=5)["mean_distance"])
    mario_a3c.record(Hopper(), "hopper.mp4", env="1-3")
