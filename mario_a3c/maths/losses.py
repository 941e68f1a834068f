"""Loss terms. Each returns one value for each step, so the caller can mask and average."""

import math

from mario_a3c.runtime import Tensor, tf


def log_probability(logits: Tensor, actions: Tensor) -> Tensor:
    """log pi(a), for logits [..., A] and actions [...]."""
    return tf.reduce_sum(tf.nn.log_softmax(logits) * tf.one_hot(actions, logits.shape[-1]), -1)


def entropy(logits: Tensor) -> Tensor:
    """-sum pi log pi, for logits [..., A]."""
    log_policy = tf.nn.log_softmax(logits)
    return -tf.reduce_sum(tf.exp(log_policy) * log_policy, -1)


def divergence(logits: Tensor, other_logits: Tensor) -> Tensor:
    """KL(first, other), for logits [..., A]."""
    log_first = tf.nn.log_softmax(logits)
    return tf.reduce_sum(tf.exp(log_first) * (log_first - tf.nn.log_softmax(other_logits)), -1)


def gaussian_log_probability(outputs: Tensor, actions: Tensor) -> Tensor:
    """log N(a), for means and then log deviations [..., 2A], and actions [..., A]."""
    means, log_deviations = tf.split(outputs, 2, axis=-1)
    squared = tf.square((actions - means) * tf.exp(-log_deviations))
    return -tf.reduce_sum(0.5 * (squared + math.log(math.tau)) + log_deviations, -1)


def gaussian_entropy(outputs: Tensor) -> Tensor:
    """sum log(sigma sqrt(2 pi e)), for means and then log deviations [..., 2A]."""
    _, log_deviations = tf.split(outputs, 2, axis=-1)
    return tf.reduce_sum(log_deviations + 0.5 * math.log(math.tau * math.e), -1)


def policy_gradient_loss(log_probabilities: Tensor, advantages: Tensor) -> Tensor:
    """-A log pi(a) (Mnih et al. 2016)."""
    return -tf.stop_gradient(advantages) * log_probabilities


def clipped_policy_loss(
    log_probabilities: Tensor, old_log_probabilities: Tensor, advantages: Tensor, clip: float
) -> Tensor:
    """-min(r A, clip(r) A), where r = pi(a) / pi_old(a) (Schulman et al. 2017)."""
    ratio = tf.exp(log_probabilities - tf.stop_gradient(old_log_probabilities))
    advantages = tf.stop_gradient(advantages)
    return -tf.minimum(ratio * advantages, tf.clip_by_value(ratio, 1 - clip, 1 + clip) * advantages)


def approximate_kl(log_probabilities: Tensor, old_log_probabilities: Tensor) -> Tensor:
    """r - 1 - log r, whose mean over the old policy's actions is KL(old, new)."""
    log_ratio = log_probabilities - old_log_probabilities
    return tf.exp(log_ratio) - 1 - log_ratio


def value_loss(values: Tensor, returns: Tensor) -> Tensor:
    """(V - R)^2."""
    return tf.square(values - tf.stop_gradient(returns))


def prediction_error(predicted: Tensor, actual: Tensor) -> Tensor:
    """Half the squared distance between vectors [..., D] (Pathak et al. 2017, equation 5)."""
    return 0.5 * tf.reduce_sum(tf.square(predicted - tf.stop_gradient(actual)), -1)


def successor_loss(
    successors: Tensor, features: Tensor, next_successors: Tensor, gamma: float
) -> Tensor:
    """The TD error of psi(s) = phi(s) + gamma psi(s'), for vectors [..., D] (Dayan 1993)."""
    return prediction_error(successors, features + gamma * next_successors)


def termination_loss(endings: Tensor, values: Tensor, best_value: Tensor, margin: float) -> Tensor:
    """beta (Q - V + margin): an option that is nearly the best goes on (Bacon et al. 2017)."""
    return endings * tf.stop_gradient(values - best_value + margin)


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean of the values where the mask is 1, and 0 if there are none."""
    return tf.math.divide_no_nan(tf.reduce_sum(values * mask), tf.reduce_sum(mask))
