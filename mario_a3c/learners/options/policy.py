"""The options' policies and terminations, and the critic that chooses among them."""

from typing import NamedTuple

from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.options.choices import OptionChoice
from mario_a3c.networks.policy import Policy, Tower, network_input
from mario_a3c.runtime import Tensor, tf
from mario_a3c.settings.groups.learner import LearnerSettings

_NEVER = 1e-20  # a probability whose logarithm is finite


class Heads(NamedTuple):
    """Each is [T, B, ...]."""

    moves: Tensor  # [N, A], logits
    endings: Tensor  # [N], the chance that an option ends on arriving here
    task_values: Tensor  # [K], of making each choice here
    own_values: Tensor  # [N], of following each option for ever, by what it earns itself


class OptionPolicy(Policy):
    """Its outputs are the log probabilities of every choice and move, given the running option.

    Its values are two, both for that option: the task's value on arrival, and the option's own.
    """

    distribution: OptionChoice

    def __init__(self, settings: LearnerSettings, spaces: Spaces, seed: int, singles: int) -> None:
        """`singles` is how many single moves the critic may choose, beside the options."""
        options, moves = settings.options, spaces.action_size
        heads = {"actor": options * moves, "critic": options + singles}
        heads |= {"termination": options, "option_critic": options}
        tower = Tower(settings, spaces, heads, previous_size=0, seed=seed)
        super().__init__(spaces, {"policy": tower}, OptionChoice(moves, options, options + singles))
        self._options, self._epsilon = options, settings.option_epsilon

    def heads(self, observations: Tensor, previous: Tensor, memory: Tensor) -> tuple[Heads, Tensor]:
        # The network sees only whether the episode goes on: values must not depend on the option.
        inputs = network_input(observations, self.spaces)
        rows, memory = self.networks["policy"].unroll(inputs, previous[..., -1:], memory)
        moves = tf.reshape(rows["actor"], (*previous.shape[:2], self._options, -1))
        endings = tf.sigmoid(rows["termination"])
        return Heads(moves, endings, rows["critic"], rows["option_critic"]), memory

    def unroll(
        self, observations: Tensor, previous: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        heads, memory = self.heads(observations, previous, memory)
        steps, batch, choices = heads.task_values.shape
        running = previous[..., : self._options]  # all 0 after a single move, or at the start
        stays = tf.pad(
            running * (1 - heads.endings), [[0, 0], [0, 0], [0, choices - self._options]]
        )
        ends = 1 - tf.reduce_sum(stays, -1, keepdims=True)
        best = tf.one_hot(tf.argmax(heads.task_values, -1), choices)
        chances = stays + ends * ((1 - self._epsilon) * best + self._epsilon / choices)
        moves = tf.nn.softmax(heads.moves)
        if singles := choices - self._options:
            moves = tf.concat([moves, tf.eye(singles, batch_shape=(steps, batch))], 2)
        outputs = tf.reshape(tf.math.log(chances[..., None] * moves + _NEVER), (steps, batch, -1))
        on_arrival = tf.reduce_sum((stays + ends * best) * heads.task_values, -1)
        own = tf.reduce_sum(running * heads.own_values, -1)
        return outputs, tf.stack([on_arrival, own], -1), memory
