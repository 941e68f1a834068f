"""The terms of the losses. Each gives one value for each step, which the caller masks and averages.

`...` stands for any leading axes, usually [T, B]. A target or an advantage passes no gradient.
"""

import math

from mario_a3c.runtime import Tensor, tf


def log_probability(logits: Tensor, actions: Tensor) -> Tensor:
    """Return log pi(a) [...], for logits [..., A] and integer actions [...]."""
    return tf.reduce_sum(tf.nn.log_softmax(logits) * tf.one_hot(actions, logits.shape[-1]), -1)


def entropy(logits: Tensor) -> Tensor:
    """Return H(pi) = -sum pi log pi [...], for logits [..., A]."""
    log_policy = tf.nn.log_softmax(logits)
    return -tf.reduce_sum(tf.exp(log_policy) * log_policy, -1)


def divergence(logits: Tensor, other_logits: Tensor) -> Tensor:
    """Return KL(p || q) = sum p log(p / q) [...], for the logits [..., A] of p and then of q."""
    log_p = tf.nn.log_softmax(logits)
    return tf.reduce_sum(tf.exp(log_p) * (log_p - tf.nn.log_softmax(other_logits)), -1)


def gaussian_log_probability(outputs: Tensor, actions: Tensor) -> Tensor:
    """Return the log density [...] of actions [..., A] under independent normal distributions.

    `outputs` [..., 2A] has their means and then their log deviations.
    """
    means, log_deviations = tf.split(outputs, 2, axis=-1)
    squared_scores = tf.square((actions - means) * tf.exp(-log_deviations))
    return -tf.reduce_sum(0.5 * (squared_scores + math.log(math.tau)) + log_deviations, -1)


def gaussian_entropy(outputs: Tensor) -> Tensor:
    """Return sum log(sigma sqrt(2 pi e)) [...], for means and then log deviations [..., 2A]."""
    _, log_deviations = tf.split(outputs, 2, axis=-1)
    return tf.reduce_sum(log_deviations + 0.5 * math.log(math.tau * math.e), -1)


def policy_gradient_loss(log_probabilities: Tensor, advantages: Tensor) -> Tensor:
    """The actor's loss in A3C (Mnih et al. 2016, section 4).

    Args:
        log_probabilities: [...]: log pi(a) of the actions that were taken.
        advantages: [...]: how much better each action turned out than the critic expected.

    Returns:
        [...]: -advantage * log pi(a). Lowering it makes the better actions likelier.
    """
    return -tf.stop_gradient(advantages) * log_probabilities


def clipped_policy_loss(
    log_probabilities: Tensor, old_log_probabilities: Tensor, advantages: Tensor, clip: float
) -> Tensor:
    """The actor's loss in PPO (Schulman et al. 2017, equation 7).

    Args:
        log_probabilities: [...]: log pi(a) under the present weights.
        old_log_probabilities: [...]: the same, under the weights that acted.
        advantages: [...].
        clip: how far the ratio r = pi(a) / pi_old(a) may move from 1 and still be rewarded.

    Returns:
        [...]: -min(r * advantage, clip(r) * advantage).
    """
    ratio = tf.exp(log_probabilities - tf.stop_gradient(old_log_probabilities))
    advantages = tf.stop_gradient(advantages)
    unclipped = ratio * advantages
    clipped = tf.clip_by_value(ratio, 1 - clip, 1 + clip) * advantages
    return -tf.minimum(unclipped, clipped)


def approximate_kl(log_probabilities: Tensor, old_log_probabilities: Tensor) -> Tensor:
    """Return r - 1 - log r [...], where r = pi(a) / pi_old(a).

    Its mean over the old policy's actions is KL(old || new), and no term of it is negative.
    """
    log_ratio = log_probabilities - old_log_probabilities
    return tf.exp(log_ratio) - 1 - log_ratio


def value_loss(values: Tensor, returns: Tensor) -> Tensor:
    """The critic's loss: return (V - R)^2 [...], for its values and their targets, both [...]."""
    return tf.square(values - tf.stop_gradient(returns))


def prediction_error(predicted: Tensor, actual: Tensor) -> Tensor:
    """Return |predicted - actual|^2 / 2 [...], for vectors [..., D].

    This is a forward model's loss (Pathak et al. 2017, equation 5).
    """
    return 0.5 * tf.reduce_sum(tf.square(predicted - tf.stop_gradient(actual)), -1)


def successor_loss(
    successors: Tensor, features: Tensor, next_successors: Tensor, gamma: float
) -> Tensor:
    """The temporal-difference loss of successor features (Dayan 1993).

    Args:
        successors: [..., D]: psi(s), the predicted discounted sum of the features to come.
        features: [..., D]: phi(s).
        next_successors: [..., D]: psi(s').
        gamma: the discount.

    Returns:
        [...]: |psi(s) - (phi(s) + gamma psi(s'))|^2 / 2.
    """
    return prediction_error(successors, features + gamma * next_successors)


def termination_loss(endings: Tensor, values: Tensor, best_value: Tensor, margin: float) -> Tensor:
    """The loss of the options' terminations (Bacon et al. 2017, theorem 2).

    Args:
        endings: [..., options]: beta, each option's chance of ending here.
        values: [..., options]: Q, the value of going on with it.
        best_value: [..., 1]: V, the value of the best choice.
        margin: an option that trails the best by less than this learns to go on.

    Returns:
        [..., options]: beta (Q - V + margin).
    """
    return endings * tf.stop_gradient(values - best_value + margin)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """Return the mean of the values where the mask is 1, or 0 if it is 1 nowhere."""
    return tf.math.divide_no_nan(tf.reduce_sum(values * mask), tf.reduce_sum(mask))
