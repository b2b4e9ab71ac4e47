"""Thurstone's Case V by maximum likelihood: P(i beats j) = Phi((q_i - q_j) / 1.4826), so one JOD is 75 %."""

import numpy as np
from scipy.special import log_ndtr

from lfbench.subjective.arrays import Floats, Indices, sums
from lfbench.subjective.newton import minimise
from lfbench.subjective.preferences import Preferences

JOD_SIGMA = 1.4826
PRIOR_VOTES = 0.5
"""The prior gives each stimulus about this many wins and losses, spread over the pairs that it was in."""
_MOST_ON_A_PAIR = 0.125


def log_density(z: Floats) -> Floats:
    return -0.5 * z * z - 0.9189385332046727


def log_likelihood(difference: Floats, share: Floats) -> Floats:
    """Of votes that gave `share` to a stimulus which is `difference` JOD better than the other."""
    z = difference / JOD_SIGMA
    likelihood: Floats = share * log_ndtr(z) + (1 - share) * log_ndtr(-z)
    return likelihood


def probit_terms(z: Floats, wins: Floats, losses: Floats) -> tuple[Floats, Floats, Floats]:
    """The loss -(wins log Phi(z) + losses log Phi(-z)) of each row, and its two derivatives by each z."""
    tail = log_ndtr(-np.abs(z))
    bulk = np.log1p(-np.exp(tail))
    log_win, log_loss, density = np.where(z < 0, tail, bulk), np.where(z < 0, bulk, tail), log_density(z)
    up, down = np.exp(density - log_win), np.exp(density - log_loss)
    curvature = wins * up * (up + z) + losses * down * (down - z)
    return -(wins * log_win + losses * log_loss).sum(1), losses * down - wins * up, curvature


def net_sums(values: Floats, pairs: Preferences) -> Floats:
    """For each stimulus, the sum over the pairs where it is first, less that over those where it is second."""
    return sums(values, pairs.first, pairs.size) - sums(values, pairs.second, pairs.size)


def laplacian(weights: Floats, pairs: Preferences) -> Floats:
    """The Hessian of a loss with these curvatures along the pairs' differences."""
    matrix = np.zeros((len(weights), pairs.size, pairs.size))
    matrix[:, pairs.first, pairs.second] = matrix[:, pairs.second, pairs.first] = -weights
    diagonal = np.arange(pairs.size)
    matrix[:, diagonal, diagonal] = -matrix.sum(2)
    return matrix


def prior_votes(amounts: Floats, rows: int, rng: np.random.Generator | None) -> Floats:
    """The prior's imaginary votes. A resample draws them too, or unanimous observers would leave no doubt at all."""
    if rng is None:
        return np.broadcast_to(amounts, (rows, len(amounts)))
    return amounts / 20 + rng.gamma(amounts * 19 / 20, size=(rows, len(amounts)))


def with_prior(
    pairs: Preferences, weights: Floats, rng: np.random.Generator | None, *, everywhere: bool = True
) -> tuple[Floats, Floats]:
    """Wins and losses. Unless `everywhere`, the prior goes only where the likelihood has no finite maximum."""
    wins, losses = pairs.counts(weights)
    degree = np.bincount(np.r_[pairs.first, pairs.second])
    amounts = np.minimum(PRIOR_VOTES * (1 / degree[pairs.first] + 1 / degree[pairs.second]) / 2, _MOST_ON_A_PAIR)
    labels = None if everywhere else pairs.rivals(wins, losses)
    needed = 1 if labels is None else labels[:, pairs.first] != labels[:, pairs.second]
    return (
        wins + needed * prior_votes(amounts, len(weights), rng),
        losses + needed * prior_votes(amounts, len(weights), rng),
    )


class CaseV:
    """The scale of a connected set of preferences."""

    def __init__(self, pairs: Preferences, *, prior: bool) -> None:
        self._pairs, self._prior = pairs, prior
        self._start = np.zeros(pairs.size)
        self.cells = len(pairs.first) + pairs.size**2 // 8 + pairs.wins.nnz // 100 + 1
        self.scores = self.refit(np.ones((1, pairs.wins.shape[0])))[0]
        self._start = self.scores / JOD_SIGMA

    def refit(self, weights: Floats, rng: np.random.Generator | None = None) -> Floats:
        pairs = self._pairs
        wins, losses = with_prior(pairs, weights, rng, everywhere=self._prior)

        def evaluate(q: Floats, rows: Indices) -> tuple[Floats, Floats, Floats]:
            loss, slope, curvature = probit_terms(q[:, pairs.first] - q[:, pairs.second], wins[rows], losses[rows])
            gradient = net_sums(slope, pairs)
            # Only differences count, so the Laplacian is singular; adding a constant holds the mean where it is.
            hessian = laplacian(curvature, pairs) + 1 / pairs.size
            return loss, gradient, -np.linalg.solve(hessian, gradient[..., None])[..., 0]

        return JOD_SIGMA * minimise(evaluate, np.tile(self._start, (len(weights), 1)))
