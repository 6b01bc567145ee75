"""Linear models along a whole grid of settings.

Tuning by leaving one subject out takes thousands of small fits. Each model here is a few weighted ridge
solves, which cost little in the smaller of the row and the column space. All return one row of
coefficients and one intercept per setting, and minimise what their scikit-learn namesakes do.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from featurekit.records.base import Array

Solution = tuple[Array, float]
"""Coefficients of a design's basis, and the intercept."""
Path = tuple[Array, Array]

_MOST_STEPS = 200


class Design:
    """Centred training rows. With more columns than rows, coefficients weigh the rows instead."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        self.wide = rows.shape[1] >= len(rows)
        self.basis = rows @ rows.T if self.wide else rows

    def ridge(self, response: Array, weights: Array) -> Solution:
        """Minimise the weighted squared error plus the squared length of the coefficients."""
        if self.wide:
            both = _solve(self.basis.copy(), 1 / weights, np.array([response, np.ones(len(response))]).T)
            intercept = both[:, 0].sum() / both[:, 1].sum()
            return both[:, 0] - intercept * both[:, 1], intercept
        shares, roots = weights / weights.sum(), np.sqrt(weights)
        centre, level = shares @ self.rows, shares @ response
        scaled = (self.rows - centre) * roots[:, None]
        coefficients = _solve(scaled.T @ scaled, 1.0, (roots * (response - level)) @ scaled)
        return coefficients, level - centre @ coefficients

    def path(self, solutions: Sequence[Solution]) -> Path:
        coefficients, intercepts = map(np.array, zip(*solutions, strict=True))
        return coefficients @ self.rows if self.wide else coefficients, intercepts


def _solve(symmetric: Array, diagonal: Array | float, right: Array) -> Array:
    symmetric.reshape(-1)[:: len(symmetric) + 1] += diagonal
    _, solution, failed = lapack.dposv(symmetric.T, right, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("a ridge system is not positive definite")
    return np.asarray(solution)


def ridge(design: Design, target: Array, alphas: Sequence[float]) -> Path:
    return design.path([design.ridge(target, np.full(len(target), 1 / alpha)) for alpha in alphas])


def pls(design: Design, target: Array, components: Sequence[float]) -> Path:
    """Partial least squares. One pass gives every count; counts beyond the rank repeat the last."""
    most, intercept = int(max(components)), target.mean()
    residual = target - intercept
    scores, directions = np.zeros((most, len(target))), np.zeros((most, design.basis.shape[1]))
    smallest = 1e-10 * np.linalg.norm(design.basis @ (residual if design.wide else residual @ design.rows))
    loadings = np.zeros(most)
    for index in range(most):
        direction = residual if design.wide else residual @ design.rows
        score = design.basis @ direction
        for _ in range(2):  # The second pass removes what rounding left.
            overlap = scores @ score
            score, direction = score - overlap @ scores, direction - overlap @ directions
        length = np.linalg.norm(score)
        if length <= smallest:
            break
        scores[index], directions[index] = score / length, direction / length
        loadings[index] = scores[index] @ residual
        residual = residual - loadings[index] * scores[index]
    coefficients = np.cumsum(loadings[:, None] * directions, axis=0)
    return design.path([(coefficients[int(count) - 1], intercept) for count in components])


def logistic(design: Design, member: Array, costs: Sequence[float]) -> Path:
    """L2-penalised logistic regression by Newton's method, each C starting from those before it."""
    signs = 2.0 * member - 1
    start = np.zeros(design.basis.shape[1]), float(np.log(member.sum() / (~member).sum()))
    solutions = [start, start]
    for cost in costs:
        (older, older_intercept), (last, last_intercept) = solutions[-2:]
        ahead = 2 * last - older, 2 * last_intercept - older_intercept
        solutions.append(_newton(design, signs, cost, [solutions[-1], ahead]))
    return design.path(solutions[2:])


def _newton(design: Design, signs: Array, cost: float, starts: list[Solution]) -> Solution:
    def measured(solution: Solution) -> tuple[float, Array, Solution]:
        coefficients, intercept = solution
        fitted = design.basis @ coefficients
        margins, penalty = fitted + intercept, coefficients @ (fitted if design.wide else coefficients)
        return cost * np.logaddexp(0, -signs * margins).sum() + penalty / 2, margins, solution

    loss, margins, current = min(map(measured, starts), key=lambda start: start[0])
    for _ in range(_MOST_STEPS):
        errors = expit(-signs * margins)
        curvature = np.maximum(errors * (1 - errors), 1e-12)
        new_loss, new_margins, new = measured(
            design.ridge(margins + signs * errors / curvature, cost * curvature)
        )
        # Convergence is quadratic, so the error left after a step this short is about its square.
        while (long := np.abs(new_margins - margins).max() > 1e-2) and new_loss > loss:
            new_loss, new_margins, new = measured(((new[0] + current[0]) / 2, (new[1] + current[1]) / 2))
        loss, margins, current = new_loss, new_margins, new
        if not long:
            return current
    raise np.linalg.LinAlgError("logistic regression did not converge")


def svm(design: Design, member: Array, costs: Sequence[float]) -> Path:
    """The linear support vector machine with hinge loss, for rising C."""
    signs, solutions, separated = 2.0 * member - 1, [], False
    for cost in costs:
        if not separated:
            coefficients, multipliers = _interior_point(design, signs, cost)
            # With no row at the bound, a larger C changes nothing.
            separated = multipliers.max() < 0.9 * cost
            # The hinge loss is least anywhere between these two intercepts; libsvm also takes the middle.
            kinks = np.sort(signs - design.basis @ coefficients)
            intercept = kinks[member.sum() - 1 : member.sum() + 1].mean()
        solutions.append((coefficients, intercept))
    return design.path(solutions)


def _interior_point(design: Design, signs: Array, cost: float) -> tuple[Array, Array]:
    """Solves the dual in about 15 steps. libsvm needs millions where classes overlap and C is large."""
    count = len(signs)
    scale = np.trace(design.basis) / count if design.wide else np.square(design.rows).sum() / count
    # Each multiplier's distance from 0 and from C, and the prices of those two bounds.
    room = np.full((2, count), cost / 2)
    prices = np.ones((2, count))
    infeasible, step = 1.0, 0.5
    for _ in range(_MOST_STEPS):
        gap = (room * prices).mean()
        aim = gap * max((1 - step) ** 2, 0.03) / room
        ratios = prices / room
        stiffness = ratios[0] + ratios[1] + 1e-9 * scale
        response = signs * (1 + aim[0] - aim[1] + stiffness * room[0])
        coefficients, intercept = design.ridge(response, 1 / stiffness)
        if gap < 1e-7 * room[0].mean() * min(1, 100 * scale * cost) and infeasible < 1e-7:
            return coefficients, room[0]
        dual = (
            coefficients if design.wide else (response - design.rows @ coefficients - intercept) / stiffness
        )
        move = signs * dual - room[0]
        moves = np.array([move, -move])
        repricing = aim - prices - ratios * moves
        step = 0.99 / max(-(moves / room).min(), -(repricing / prices).min(), 0.99)
        room, prices, infeasible = room + step * moves, prices + step * repricing, infeasible * (1 - step)
    raise np.linalg.LinAlgError("the support vector machine did not converge")
