"""The options' policies and terminations, and the critic that chooses among them.

The terms and the letters of the shapes are explained in `__init__.py`.
"""

from typing import NamedTuple

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.options.choices import OptionChoice
from mario_a3c.networks.policy import Policy, Tower, network_input
from mario_a3c.runtime import Tensor, tf
from mario_a3c.settings.groups.learner import LearnerSettings

TASK_VALUE = 0  # the places of the policy's two values, on their last axis
OWN_VALUE = 1

_TINY = 1e-20  # added to a probability of 0, so that its logarithm is finite


class Heads(NamedTuple):
    """The network's outputs, with the symbols of Bacon et al. 2017."""

    moves: Tensor  # [T, B, N, A]: the logits of each option's policy, pi
    endings: Tensor  # [T, B, N]: beta, the chance that an option ends on arriving here
    task_values: Tensor  # [T, B, K]: Q, the value for the task of making each choice here
    own_values: Tensor  # [T, B, N]: the value of following each option for ever, by its own reward


class OptionPolicy(Policy):
    """Call-and-return options, as an ordinary policy over pairs of a choice and a move.

    The running option goes on unless it ends. Then the critic makes an epsilon-greedy choice.
    """

    distribution: OptionChoice

    def __init__(self, settings: LearnerSettings, spaces: Spaces, seed: int, singles: int) -> None:
        """`singles` is how many single moves the critic may choose beside the options: 0 or A."""
        options = settings.options
        moves = spaces.action_size
        choices = options + singles
        heads = {
            "actor": options * moves,
            "critic": choices,
            "termination": options,
            "option_critic": options,
        }
        tower = Tower(settings, spaces, heads, previous_size=0, seed=seed)
        super().__init__(spaces, {"policy": tower}, OptionChoice(moves, options, choices))
        self._options = options
        self._singles = singles
        self._epsilon = settings.option_epsilon

    def heads(self, observations: Tensor, previous: Tensor, memory: Tensor) -> tuple[Heads, Tensor]:
        """Take what `unroll` takes, and return the network's own outputs and its memory."""
        inputs = network_input(observations, self.spaces)
        # The values must not depend on the running option, so the network is not told it.
        continues = previous[..., -1:]
        outputs, memory = self.networks["policy"].unroll(inputs, continues, memory)
        heads = Heads(
            moves=tf.reshape(outputs["actor"], (*previous.shape[:2], self._options, -1)),
            endings=tf.sigmoid(outputs["termination"]),
            task_values=outputs["critic"],
            own_values=outputs["option_critic"],
        )
        return heads, memory

    def unroll(
        self, observations: Tensor, previous: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Run T steps of B games.

        Args:
            observations: [T, B, *shape], from `view`.
            previous: [T, B, K + 1]: the last choice, one-hot, and whether the episode continues.
            memory: [B, M].

        Returns:
            The log probability of each pair of a choice and a move, [T, B, K * A]. The running
            option's two values, [T, B, 2]: the task's on arrival (the paper's U), and its own. And
            the memory.
        """
        heads, memory = self.heads(observations, previous, memory)
        steps, games, choices = heads.task_values.shape
        running = previous[..., : self._options]  # all 0 after a single move, or at the start

        # The chance of each choice, [T, B, K].
        stays = tf.pad(running * (1 - heads.endings), [[0, 0], [0, 0], [0, self._singles]])
        ends = 1 - tf.reduce_sum(stays, -1, keepdims=True)
        best = tf.one_hot(tf.argmax(heads.task_values, -1), choices)
        epsilon_greedy = (1 - self._epsilon) * best + self._epsilon / choices
        choice_chances = stays + ends * epsilon_greedy

        # The chance of each move given each choice, [T, B, K, A]. A single move is certain.
        move_chances = tf.nn.softmax(heads.moves)
        if self._singles:
            single_moves = tf.eye(self._singles, batch_shape=(steps, games))
            move_chances = tf.concat([move_chances, single_moves], 2)

        log_chances = tf.math.log(choice_chances[..., None] * move_chances + _TINY)
        task_value = tf.reduce_sum((stays + ends * best) * heads.task_values, -1)
        own_value = tf.reduce_sum(running * heads.own_values, -1)
        values = tf.stack([task_value, own_value], -1)
        return tf.reshape(log_chances, (steps, games, -1)), values, memory
