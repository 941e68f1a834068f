"""Each built-in bonus again, in slow and literal NumPy: one transition at a time, in float64.

These share nothing with the real ones but the weights. An oracle takes `weights` by name and a
`Rollout`, and returns the bonus and the loss of each step, both [T, B].
"""

import math
from typing import NamedTuple

import numpy as np


class Rollout(NamedTuple):
    views: np.ndarray  # [T + 1, B, ...]
    actions: np.ndarray  # [T, B, A]
    ended: np.ndarray  # [T, B]
    continuous: bool

    def for_each_step(self, function):
        """Return function(step, game) as [T, B]."""
        steps, games = self.ended.shape
        return np.array([[function(step, game) for game in range(games)] for step in range(steps)])

    def encoded(self, encoder):
        """Return the features of every view, [T + 1, B, D]."""
        return np.array([[encoder(view) for view in step] for step in self.views])

    def earlier(self, keys, step, game):
        """Return the keys of the episode that came before the one that this step led to."""
        found = []
        while step >= 0 and not self.ended[step, game]:
            found.append(keys[step, game])
            step -= 1
        return found

    def spans(self, length):
        """Return each (step, game) from which so many steps stay in one episode."""
        steps, games = self.ended.shape
        return [
            (step, game)
            for step in range(steps + 1 - length)
            for game in range(games)
            if not self.ended[step : step + length, game].any()
        ]

    def action_loss(self, guess, action):
        if self.continuous:
            return squared(guess - action) / 2
        return -action @ (guess - np.logaddexp.reduce(guess))


def squared(vector):
    return np.sum(vector**2)


def leaky_relu(x):
    return np.where(x > 0, x, 0.2 * x)


def elu(x):
    return np.where(x > 0, x, np.exp(np.minimum(x, 0)) - 1)


def dense(weights, name, x):
    return x @ weights[f"{name}/kernel"] + weights[f"{name}/bias"]


def perceptron(weights, name, *inputs):
    hidden = np.maximum(dense(weights, f"{name}_hidden", np.concatenate(inputs)), 0)
    return dense(weights, name, hidden)


def convolution(weights, name, image, stride):
    """TensorFlow's "same" pads so that ceil(side / stride) windows fit, and more at the end."""
    kernel = weights[f"{name}/kernel"]
    size = len(kernel)
    windows = math.ceil(len(image) / stride)
    padding = max(0, (windows - 1) * stride + size - len(image))
    margins = (padding // 2, padding - padding // 2)
    image = np.pad(image, [margins, margins, (0, 0)])
    maps = np.zeros((windows, windows, kernel.shape[-1]))
    for row, column in np.ndindex(windows, windows):
        patch = image[row * stride :, column * stride :][:size, :size]
        maps[row, column] = np.tensordot(patch, kernel, 3) + weights[f"{name}/bias"]
    return maps


def first_layers(weights, view, prefix=""):
    if view.ndim == 1:
        return leaky_relu(dense(weights, f"{prefix}dense1", view))
    maps = leaky_relu(convolution(weights, f"{prefix}conv1", view, stride=3))
    return leaky_relu(convolution(weights, f"{prefix}conv2", maps, stride=2)).ravel()


def small_encoder(weights, view):
    last = "dense2" if view.ndim == 1 else "dense1"
    return leaky_relu(dense(weights, last, first_layers(weights, view)))


def random_features(weights, name, view):
    return dense(weights, name, first_layers(weights, view, f"{name}_"))


def novelty(rollout, keys):
    def nearest(step, game):
        earlier = rollout.earlier(keys, step, game)
        return min((squared(keys[step + 1, game] - key) for key in earlier), default=0)

    return rollout.for_each_step(nearest)


def icm(weights, rollout):
    views, actions, ended, continuous = rollout
    gates = 1 / (1 + np.exp(-(100 * weights["features_gate"] + 2)))
    features = rollout.encoded(lambda view: perceptron(weights, "features", gates * view))
    mean_action = actions.mean((0, 1))
    prior = mean_action if continuous else np.log(mean_action + 1e-3)

    def surprise(step, game):
        before, after = features[step : step + 2, game]
        predicted = perceptron(weights, "forward", before, actions[step, game])
        return np.mean((predicted - (after - before)) ** 2)

    def inverse(step, game, k):
        change = features[step + k, game] - features[step, game]
        guess = change / k @ weights["inverse/kernel"] + prior
        return rollout.action_loss(guess, actions[step : step + k, game].mean(0))

    def contrastive(step, game, k):
        own = features[step, game]
        others = [features[at] for at in np.ndindex(features.shape[:2]) if at != (step, game)]
        log_sum = np.logaddexp.reduce([-squared(other - own) for other in others])
        return squared(features[step + k, game] - own) + log_sum

    def mean_over_spans(term, lengths):
        means = []
        for k in lengths:
            if k <= len(ended):
                means.append(np.mean([term(step, game, k) for step, game in rollout.spans(k)]))
        return np.mean(means)

    change = sum(
        (views[step + 1, game] - views[step, game]) ** 2 for step, game in rollout.spans(1)
    )
    surprises = rollout.for_each_step(surprise)
    loss = (
        surprises
        + mean_over_spans(inverse, (1, 2, 4, 8, 16))
        + 0.1 * mean_over_spans(contrastive, (1, 2))
        + 0.04 * (gates @ change) / change.sum()
    )
    return novelty(rollout, features) * surprises**0.25, loss


def episodic(weights, rollout):
    return novelty(rollout, rollout.views), np.zeros(rollout.ended.shape)


def paper(weights, rollout):
    """With a curiosity_weight of 1, which caps the bonus at 1."""

    def encoder(view):
        if view.ndim == 1:
            return elu(dense(weights, "dense2", elu(dense(weights, "dense1", view))))
        maps = view / 255
        for number in (1, 2, 3, 4):
            maps = elu(convolution(weights, f"conv{number}", maps, stride=2))
        return maps.ravel()

    features = rollout.encoded(encoder)

    def forward(step, game):
        before, after = features[step : step + 2, game]
        predicted = perceptron(weights, "forward", before, rollout.actions[step, game])
        return squared(predicted - after) / 2

    errors = rollout.for_each_step(forward)
    loss = 10 * (0.8 * one_step_inverse_loss(weights, rollout, features) + 0.2 * errors)
    return np.minimum(errors, 1), loss


def one_step_inverse_loss(weights, rollout, features):
    def loss(step, game):
        guess = perceptron(weights, "inverse", *features[step : step + 2, game])
        return rollout.action_loss(guess, rollout.actions[step, game])

    return rollout.for_each_step(loss)


def pixels(weights, rollout):
    def error(step, game):
        before, after = rollout.views[step : step + 2, game]
        features = small_encoder(weights, before)
        change = perceptron(weights, "forward", features, rollout.actions[step, game])
        return squared(before.ravel() + change - after.ravel()) / 2

    errors = rollout.for_each_step(error)
    return errors, errors / rollout.views[0, 0].size


def rnd(weights, rollout):
    def error(step, game):
        view = rollout.views[step + 1, game]
        predicted = perceptron(weights, "copy", small_encoder(weights, view))
        return np.mean((predicted - random_features(weights, "target", view)) ** 2) / 2

    errors = rollout.for_each_step(error)
    return errors, errors


def disagreement(weights, rollout):
    features = rollout.encoded(lambda view: random_features(weights, "features", view))

    def forward_model(name, before, action):
        def layer(part, x):
            return dense(weights, f"{name}_{part}", np.concatenate([x, action]))

        x = leaky_relu(layer("first", before))
        for block in range(4):
            x = x + layer(f"outer{block}", leaky_relu(layer(f"inner{block}", x)))
        return layer("last", x)

    def predictions(step, game):
        inputs = features[step, game], rollout.actions[step, game]
        return [forward_model(f"forward{model}", *inputs) for model in range(5)]

    def variance(step, game):
        return np.var(predictions(step, game), axis=0).mean()

    def loss(step, game):
        after = features[step + 1, game]
        errors = [np.mean((each - after) ** 2) / 2 for each in predictions(step, game)]
        skipping_model = (step * rollout.ended.shape[1] + game) % 5
        return (sum(errors) - errors[skipping_model]) / 5

    return rollout.for_each_step(variance), rollout.for_each_step(loss)


def e3b(weights, rollout):
    features = rollout.encoded(lambda view: small_encoder(weights, view))

    def outside_the_ellipse(step, game):
        covariance = 0.1 * np.eye(features.shape[-1])
        for earlier in rollout.earlier(features, step, game):
            covariance += np.outer(earlier, earlier)
        reached = features[step + 1, game]
        return reached @ np.linalg.solve(covariance, reached)

    bonus = rollout.for_each_step(outside_the_ellipse)
    return bonus, one_step_inverse_loss(weights, rollout, features)


def running_returns(bonus):
    """Return [T, B]: the sum of a game's bonuses up to each step, the older ones discounted."""
    return np.array(
        [
            sum(0.99 ** (step - earlier) * bonus[earlier] for earlier in range(step + 1))
            for step in range(len(bonus))
        ]
    )
