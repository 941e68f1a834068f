"""A player with no network, scored and filmed by the same protocol as an agent.

python examples/player.py
"""

import mario_a3c

# Places in mario_a3c.wrappers.ACTION_SETS["simple"].
RUN = 3
RUN_AND_JUMP = 4


class Hopper:
    """Runs right, and lets go of A on every tenth step, since a new jump needs a new press."""

    def reset(self, seed=None):
        self.steps = 0

    def act(self, observation):
        self.steps += 1
        return RUN_AND_JUMP if self.steps % 10 else RUN


if __name__ == "__main__":
    for name, player in {"hopper": Hopper(), "random": "random"}.items():
        score = mario_a3c.evaluate(player, env="1-3", episodes=5)
        print(name, score["mean_distance"])
    mario_a3c.record(Hopper(), "hopper.mp4", env="1-3")
