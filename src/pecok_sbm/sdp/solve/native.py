"""The native solver: low-rank ADMM for any program, until its bound confirms its answer."""

import numpy as np

from pecok_sbm.sdp.solve.admm import Progress, Splitting
from pecok_sbm.sdp.solve.bound import Goal, allowed_gap, dense_bound
from pecok_sbm.sdp.solve.centred import Centred
from pecok_sbm.sdp.solve.guess import Guess
from pecok_sbm.sdp.solve.solution import Reporter, Solution
from pecok_sbm.sdp.solve.start import start
from pecok_sbm.sdp.tiles import Tiles

SINGLE_PRECISION_TOL = 2e-5  # single precision reaches any tolerance from here up
ROUNDING = 1e-13  # of the cost's scale: a centred cost with no larger entry is 0
ADAPT_EVERY = 5  # iterations

# The first ρ, times X's largest eigenvalue. With a free diagonal it follows the cost's top
# eigenvalue, and with a fixed one the edge of its noise.
PENALTY_BY_TOP, PENALTY_BY_NOISE, PENALTY_BY_NOISE_IF_HELD = 3.3, 3.0, 7.0

# The stopping rule, in tols. Together they hold the error of the objective under one.
MOST_INFEASIBILITY, MOST_RESIDUAL, MOST_BIAS, MOST_DRIFT = 0.95, 20.0, 0.3, 0.35
LOOK_BACK, LEAST_LOOK_BACK = 0.2, 7  # a slower iteration must be watched for longer
LEAST_SIZE = 0.01  # of what noise alone would reach, for an objective near 0
SLACK_SHARE = 0.08  # of the allowed gap, given away so that the first factorisation succeeds
PROOF_SPACING = 1.2  # after a bound that fell short, the iterations grow by this before the next


def solve(
    centred: Centred, guess: Guess, tol: float, max_iterations: int, rng: np.random.Generator
) -> Solution:
    """Iterate until infeasibility and the error in the centred objective are within tol."""
    cost = _tiled_cost(centred, np.float32 if tol >= SINGLE_PRECISION_TOL else np.float64)
    noise = centred.noise if cost.entries.any() else 1.0
    unit = centred.cap if centred.fixed else centred.n / guess.K  # about X's top eigenvalue
    rho = PENALTY_BY_TOP * max(guess.top, noise / 2)
    if centred.unit_diagonal:
        rho = noise * (PENALTY_BY_NOISE_IF_HELD if centred.fixed else PENALTY_BY_NOISE)
    splitting = start(centred, cost, guess, rho / unit, rng)
    allowed = allowed_gap(centred, tol)

    report, next_proof = Reporter(), 0.0
    history = [np.inf]  # of the objective less its bias, which does not oscillate
    while True:
        progress, iterations = splitting.step(), splitting.iterations
        size = max(abs(progress.objective), LEAST_SIZE * noise * unit)
        history.append(progress.objective - progress.bias)
        outside, moving = _errors(progress, history, size)
        settled = bool(outside <= tol and moving <= tol)
        if (settled and iterations >= next_proof) or iterations >= max_iterations:
            factor = splitting.factor()
            objective = centred.objective(factor)
            widest = allowed * size if iterations < max_iterations else np.inf
            goal = Goal(centred.centre(objective), SLACK_SHARE * allowed * size, widest)
            bound = _bound(centred, splitting, goal)
            proved = bool(bound - goal.objective <= allowed * size) and settled
            if proved or iterations >= max_iterations:
                bound = centred.offset + centred.scale * bound
                return Solution("native", factor, objective, bound, proved, proved, iterations)
            next_proof = PROOF_SPACING * iterations + ADAPT_EVERY
            splitting.favour_multipliers()
        elif iterations % ADAPT_EVERY == 0:
            splitting.adapt(progress, outside / (moving + 1e-30))
        message = "native solver, iteration %d: infeasibility %.1e, aiming for %.0e"
        report(message, iterations, progress.infeasibility, tol)


def _errors(progress: Progress, history: list[float], size: float) -> tuple[float, float]:
    """How far X is from feasible, and from rest, as the least tol that each would meet."""
    look_back = min(max(LEAST_LOOK_BACK, int(LOOK_BACK * len(history))), len(history))
    drift = abs(history[-1] - history[-look_back]) / size
    return (
        max(progress.infeasibility / MOST_INFEASIBILITY, abs(progress.bias) / size / MOST_BIAS),
        max(progress.residual / MOST_RESIDUAL, drift / MOST_DRIFT),
    )


def _tiled_cost(centred: Centred, dtype: type) -> Tiles:
    cost = Tiles(centred.n, dtype)
    for rows, columns, tile in cost:
        if columns.start == 0:
            strip = centred.lower_strip(rows)
        tile[:] = strip[:, columns]
    if max(cost.entries.max(), -cost.entries.min()) < ROUNDING:
        cost.entries[:] = 0
    return cost


def _bound(centred: Centred, splitting: Splitting, goal: Goal) -> float:
    """The bound from the multipliers in the state."""
    n, rho, floor = centred.n, splitting.rho, centred.family.floor
    total = rho * splitting.total

    def floor_multiplier(tile: np.ndarray) -> np.ndarray:
        return rho * np.maximum(floor - tile, 0)

    def shifted_cost() -> np.ndarray:
        M = np.zeros((n, n))
        for rows, columns, tile in splitting.state:
            if columns.start == 0:
                M[rows, : rows.stop] = centred.lower_strip(rows, total)
            M[rows, columns] += floor_multiplier(tile)
        return M

    floor_total = 0.0
    if floor:  # else it does not count
        for rows, columns, tile in splitting.state:
            N = floor_multiplier(tile).astype(float)
            floor_total += 2 * np.tril(N).sum() - N.trace() if rows == columns else 2 * N.sum()
    y = rho * splitting.diagonal
    vectors = splitting.right[:, -1 - (centred.count or 0) :].astype(float)
    return dense_bound(centred, shifted_cost, floor_total, y, total, vectors, goal)
