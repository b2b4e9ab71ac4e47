"""Ratings as an ordered probit and pair votes as Case V, on one latent scale.

In units of the rating noise, stimulus i has the quality u_i. Observer o puts it in the category between whose
thresholds u_i + bias_o + N(0, 1) falls, and prefers it to j with the chance Phi(gain (u_i - u_j)). The score in JOD
is 1.4826 gain u_i.
"""

import numpy as np
from scipy.special import log_ndtr, ndtri

from lfbench.subjective.arrays import Floats, Indices, sums
from lfbench.subjective.newton import minimise
from lfbench.subjective.preferences import pair_preferences
from lfbench.subjective.scene import Scene
from lfbench.subjective.thurstone import (
    JOD_SIGMA,
    PRIOR_VOTES,
    laplacian,
    log_density,
    net_sums,
    prior_votes,
    probit_terms,
    with_prior,
)

MAX_CATEGORIES = 12
_USUAL_LOG_GAIN = -np.log(2) / 2
"""Where a rating is as noisy as one side of a comparison. It and the biases have normal priors of deviation 1."""
_FAR = 1e3


class JointModel:
    """The parameters are the qualities, the thresholds, the log of the gain and, last, the biases."""

    def __init__(self, scene: Scene) -> None:
        self._pairs = pair_preferences(scene)
        category = _categories(scene.rating)
        self._levels = levels = int(category.max()) + 1
        self._size, self._raters = len(scene.stimuli), len(scene.observers) + 1
        self._core = self._size + levels
        # The prior is one more rater, who puts a little of each stimulus in every category.
        rated = np.unique(scene.rated)
        self._imagined = np.full(len(rated) * levels, PRIOR_VOTES / levels)
        self._voted = scene.rater
        self._rater = np.r_[scene.rater, np.full(len(self._imagined), self._raters - 1)]
        self._rated = np.r_[scene.rated, np.repeat(rated, levels)]
        self._category = np.r_[category, np.tile(np.arange(levels), len(rated))]
        self.cells = 3 * len(self._rated) + len(self._pairs.first) + self._core * (self._core + self._raters) // 8

        thresholds = ndtri(np.bincount(category).cumsum()[:-1] / len(category))
        self._start = np.r_[np.zeros(self._size), thresholds, _USUAL_LOG_GAIN, np.zeros(self._raters)]
        fitted = self._fit(np.ones((1, len(scene.observers))), None)
        self._start, self.scores = fitted[0], self._jod(fitted)[0]

    def refit(self, weights: Floats, rng: np.random.Generator | None = None) -> Floats:
        return self._jod(self._fit(weights, rng))

    def _jod(self, x: Floats) -> Floats:
        return JOD_SIGMA * np.exp(x[:, self._core - 1, None]) * x[:, : self._size]

    def _fit(self, weights: Floats, rng: np.random.Generator | None) -> Floats:
        wins, losses = with_prior(self._pairs, weights, rng)
        counts = np.c_[weights[:, self._voted], prior_votes(self._imagined, len(weights), rng)]
        # An observer who is drawn twice has two biases, which come out equal; one who is left out needs any prior.
        bias_precision = np.c_[np.where(weights > 0, weights, 1), np.ones(len(weights))]

        def evaluate(x: Floats, rows: Indices) -> tuple[Floats, Floats, Floats]:
            loss, gradient, hessian, coupling, diagonal = self._rating_terms(x, counts[rows])
            loss += self._add_pair_terms(x, wins[rows], losses[rows], gradient, hessian)
            bias, precision = x[:, self._core :], bias_precision[rows]
            loss += (precision * bias**2).sum(1) / 2
            gradient[:, self._core :] += precision * bias
            hessian[:, : self._size, : self._size] += 1 / self._size  # Holds the mean quality where it is.
            usable = np.isfinite(loss)
            step = np.zeros_like(x)
            step[usable] = _newton_step(*(part[usable] for part in (gradient, hessian, coupling, diagonal + precision)))
            return loss, gradient, step

        return minimise(evaluate, np.tile(self._start, (len(weights), 1)))

    def _rating_terms(self, x: Floats, counts: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """The loss, its gradient, and its Hessian in blocks: all but the biases, those by the biases, the biases."""
        core, raters, stimulus, rater = self._core, self._raters, self._rated, self._rater
        thresholds = x[:, self._size : core - 1]
        ordered = (np.diff(thresholds) > 0).all(1)
        far = np.full((len(x), 1), _FAR)
        cuts, quality = np.c_[-far, np.sort(thresholds), far], x[:, stimulus] + x[:, core + rater]
        low, high = cuts[:, self._category] - quality, cuts[:, self._category + 1] - quality
        log_chance = _log_between(low, high)
        at_low, at_high = np.exp(log_density(low) - log_chance), np.exp(log_density(high) - log_chance)
        across = counts * at_low * at_high
        by_low, by_high = counts * at_low * (at_low - low) - across, counts * at_high * (at_high + high) - across
        slope, curvature = counts * (at_high - at_low), by_low + by_high

        # The outer categories have one threshold; the other's terms are 0, so it does not matter where they are added.
        below, above = self._size + self._category - 1, self._size + self._category
        gradient = (
            sums(slope, stimulus, core) + sums(counts * at_low, below, core) - sums(counts * at_high, above, core)
        )
        halves = [
            *((curvature / 2, stimulus, stimulus), (-by_low, stimulus, below), (-by_high, stimulus, above)),
            *(((by_low + across) / 2, below, below), ((by_high + across) / 2, above, above), (-across, below, above)),
        ]
        half = _matrices(halves, core, core)
        coupling = _matrices(
            [(curvature, stimulus, rater), (-by_low, below, rater), (-by_high, above, rater)], core, raters
        )
        loss = np.where(ordered, -(counts * log_chance).sum(1), np.inf)
        return (
            loss,
            np.c_[gradient, sums(slope, rater, raters)],
            half + half.mT,
            coupling,
            sums(curvature, rater, raters),
        )

    def _add_pair_terms(self, x: Floats, wins: Floats, losses: Floats, gradient: Floats, hessian: Floats) -> Floats:
        """Add the pair votes and the gain's prior to the gradient and the Hessian, and give their loss."""
        pairs, size, last = self._pairs, self._size, self._core - 1
        gain, surprise = np.exp(x[:, last, None]), x[:, last] - _USUAL_LOG_GAIN
        z = gain * (x[:, pairs.first] - x[:, pairs.second])
        loss, slope, curvature = probit_terms(z, wins, losses)
        gradient[:, :size] += gain * net_sums(slope, pairs)
        gradient[:, last] += (slope * z).sum(1) + surprise
        hessian[:, :size, :size] += laplacian(gain**2 * curvature, pairs)
        hessian[:, :size, last] = hessian[:, last, :size] = gain * net_sums(curvature * z + slope, pairs)
        hessian[:, last, last] = ((curvature * z + slope) * z).sum(1) + 1
        loss += surprise**2 / 2
        return loss


def _categories(ratings: Floats) -> Indices:
    """Numbered from the worst. A continuous scale is cut into categories of about equal use."""
    if len(np.unique(ratings)) > MAX_CATEGORIES:
        ratings = np.digitize(ratings, np.quantile(ratings, np.arange(1, MAX_CATEGORIES) / MAX_CATEGORIES)) * 1.0
    return np.unique(ratings, return_inverse=True)[1]


def _log_between(low: Floats, high: Floats) -> Floats:
    """log(Phi(high) - Phi(low)), mirrored into the lower tail, where it is exact."""
    larger, smaller = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
    between: Floats = larger + np.log(np.maximum(-np.expm1(smaller - larger), 1e-100))
    return between


def _matrices(entries: list[tuple[Floats, Indices, Indices]], height: int, width: int) -> Floats:
    """For each problem, the sum of (values, rows, columns)."""
    places = np.concatenate([rows * width + columns for _, rows, columns in entries])
    return sums(np.hstack([values for values, _, _ in entries]), places, height * width).reshape(-1, height, width)


def _newton_step(gradient: Floats, hessian: Floats, coupling: Floats, diagonal: Floats) -> Floats:
    """The biases do not meet each other, so they are eliminated first, and thousands of observers cost little."""
    core = hessian.shape[1]
    own, of_biases, scaled = gradient[:, :core, None], gradient[:, core:, None], coupling / diagonal[:, None]
    matrix, right = hessian - scaled @ coupling.mT, scaled @ of_biases - own
    # Only the gain, which comes last, makes the loss non-convex. A floor on its curvature keeps the step downhill.
    by_gain = matrix[:, :-1, -1:]
    held, shift = np.split(np.linalg.solve(matrix[:, :-1, :-1], np.concatenate([right[:, :-1], by_gain], 2)), 2, 2)
    gain = (right[:, -1:] - by_gain.mT @ held) / np.maximum(matrix[:, -1:, -1:] - by_gain.mT @ shift, 0.5)
    step = np.concatenate([held - shift * gain, gain], 1)
    return np.hstack([step[..., 0], -(of_biases + coupling.mT @ step)[..., 0] / diagonal])
