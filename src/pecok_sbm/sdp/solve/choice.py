"""Solve a program with the solver that was named, or with the quickest that is as accurate."""

import numpy as np

from pecok_sbm.sdp.program import Partition, Program
from pecok_sbm.sdp.solve import factored, native
from pecok_sbm.sdp.solve.centred import Centred
from pecok_sbm.sdp.solve.guess import certified, polished, spectral_guess
from pecok_sbm.sdp.solve.solution import Solution

GUESS_ITERATIONS = 15  # of a verdict's search. Past these, a solve is the quicker way.
LOSSLESS_FROM = 500  # the n from which a lossless factor is quicker than the native solver
LOSSLESS_STEPS = 2000  # if it has not settled by then, the native solver takes over


def solve(
    program: Program,
    K: int | None,
    solver: str,
    tol: float,
    max_iterations: int,
    dense_fits: bool,
    rng: np.random.Generator,
) -> Solution:
    """K, the number of communities sought, only shapes the start. No solver sees the truth."""
    centred = Centred(program)
    if solver not in ("auto", "native", "factored"):
        from pecok_sbm.sdp.solve import cvxpy_backend  # takes a second

        return cvxpy_backend.solve(centred, solver, tol, max_iterations)
    no_factor = f"the factored solver cannot keep entries above {program.family.floor:.3g}"
    if solver == "factored" and not factored.applies(centred):
        raise ValueError(f"{no_factor}, as this program must: use solver 'auto' or 'native'")

    if program.family.has_one_point:  # one community, or one for each vertex
        only = Partition(program, np.arange(program.n) % (program.family.K or 1))
        if exact := certified(only, 0):
            return exact

    guess = spectral_guess(centred, K, rng)
    if solver == "native":
        return native.solve(centred, guess, tol, max_iterations, rng)

    partition = polished(program, guess.labels)
    if partition.K == guess.K:
        guess = guess._replace(labels=partition.labels)
    dense = solver == "auto" and dense_fits
    exact = certified(partition, GUESS_ITERATIONS if dense else 0)
    del partition
    if exact:
        return exact
    if not dense:
        if not factored.applies(centred):
            raise ValueError(
                f"no quick guess is optimal, n = {program.n:,} is too large for n × n arrays by "
                f"default, and {no_factor}: use another method, or solver 'native' if it fits"
            )
        return factored.solve(centred, guess, tol, max_iterations, rng)
    precise = tol < native.SINGLE_PRECISION_TOL
    if factored.is_lossless(centred) and program.n >= LOSSLESS_FROM and not precise:
        solution = factored.solve(centred, guess, tol, min(max_iterations, LOSSLESS_STEPS), rng)
        if solution.proved:
            return solution
    return native.solve(centred, guess, tol, max_iterations, rng)
