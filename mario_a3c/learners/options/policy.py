"""The options' policies and terminations, and the critic that chooses among them."""

from typing import NamedTuple

from mario_a3c.config import Config
from mario_a3c.games.spaces import Spaces
from mario_a3c.learners.options.choices import OptionChoice
from mario_a3c.networks.policy import Activations, Policy
from mario_a3c.runtime import Tensor, tf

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

    def __init__(self, config: Config, spaces: Spaces) -> None:
        super().__init__(config, spaces, OptionChoice(config, spaces))
        self._options, self._epsilon = config.options, config.option_epsilon

    def heads(self, seen: Activations, previous: Tensor, memory: Tensor) -> tuple[Heads, Tensor]:
        # The network sees only whether the episode goes on: values must not depend on the option.
        rows, memory = self.networks["policy"].unroll(seen["policy"], previous[..., -1:], memory)
        shape = tuple(previous.shape[:2])
        return Heads(
            tf.reshape(rows["actor"], (*shape, self._options, -1)),
            tf.reshape(tf.sigmoid(rows["termination"]), (*shape, -1)),
            tf.reshape(rows["critic"], (*shape, -1)),
            tf.reshape(rows["option_critic"], (*shape, -1)),
        ), memory

    def unroll(
        self, activations: Activations, previous: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        heads, memory = self.heads(activations, previous, memory)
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
