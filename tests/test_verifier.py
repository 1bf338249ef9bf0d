"""Each check of the verifier, with a forged witness that only that check stops.

`docs/internals.md` says how a mutation run shows that none can be removed unnoticed.
"""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import null_space

import pecok_sbm as ps
from pecok_sbm.methods.certify import partition
from pecok_sbm.sdp import verify
from pecok_sbm.sdp.cost import Cost
from pecok_sbm.sdp.families.kmeans import KMeans
from pecok_sbm.sdp.families.simplex import Simplex
from pecok_sbm.sdp.program import Partition, Program
from pecok_sbm.sdp.prove.multipliers import rank_one
from pecok_sbm.sdp.witness import Blend, Certificate, Direction, OnlyPoint, Pieces, Rival

HALVES = np.repeat([0, 1], 4)
SAME = HALVES[:, None] == HALVES
Z = np.eye(2)[HALVES]
ZEROS = np.zeros(8)
SPLIT = np.array([1.0, 1, -1, -1, 0, 0, 0, 0])  # centred, inside the first community
CHECKER = np.outer(SPLIT, SPLIT[::-1])  # between the communities, and its rows sum to 0


def planted(cost, method="cmm", labels=HALVES, **options):
    return partition(np.zeros(cost.shape), labels, method, cost=lambda _: cost, **options)


def says(case, witness):
    return verify.proves(case, witness, np.random.default_rng(0))


def blocks(within, between):
    return np.where(SAME, float(within), float(between))


def by_hand(cost):
    """The certificate of `cmm`: y is the pull of one's own community, and r that of the other."""
    pull = cost @ Z
    return Certificate((pull * Z).sum(1), -pull * (1 - Z))


def with_least_eigenvalue(least):
    """A cost whose S is 4 on the range of P, but `least` on one split."""
    return blocks(1, -1) + (4 - least) * np.outer(SPLIT, SPLIT) / 4


CLEAR = blocks(1, -1)
DENSE = replace(by_hand(CLEAR), rows=2 * (1 - Z), extra=blocks(0, 0.5))


def test_honest_certificates_pass():
    assert says(planted(CLEAR), by_hand(CLEAR)) is True
    assert says(planted(CLEAR), DENSE) is True
    assert says(planted(CLEAR), replace(DENSE, extra=DENSE.extra.astype(np.float32))) is True
    assert says(planted(CLEAR), replace(DENSE, extra=DENSE.extra + (CHECKER + CHECKER.T) / 2))


def test_crossed_blocks_count_as_part_of_N():
    """Here a·b + b·a is 1/2, less a checker that lowers one eigenvalue of S and raises another."""
    a, b = (
        (1 - Z) * (1 + SPLIT + SPLIT[::-1])[:, None] / 2,
        (1 - Z) * (1 - SPLIT - SPLIT[::-1])[:, None] / 2,
    )
    crossed = replace(DENSE, extra=None, crossed=np.array([a, b]))
    assert says(planted(CLEAR), crossed) is True
    assert says(planted(with_least_eigenvalue(0.9)), crossed) is None
    assert says(planted(with_least_eigenvalue(1.1)), crossed) is True
    for forged in ([-a, -b], [a + Z, b + Z], [a, b, b], [a, b * np.nan], [a, 2 * b]):
        assert says(planted(CLEAR), replace(crossed, crossed=np.array(forged))) is None


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"extra": DENSE.extra + CHECKER / 10}, id="N is not symmetric"),
        pytest.param({"extra": DENSE.extra + 0.6 * (CHECKER + CHECKER.T)}, id="N is negative"),
        pytest.param({"extra": blocks(1, 0.5), "diagonal": ZEROS + 8}, id="N is inside"),
        pytest.param({"rows": DENSE.rows + Z * SPLIT[:, None] / 10}, id="r is inside"),
        pytest.param({"diagonal": ZEROS + 5}, id="S does not vanish on X*"),
        pytest.param({"rows": DENSE.rows * (1 + HALVES[:, None])}, id="r has uneven totals"),
        pytest.param({"extra": np.full((8, 8), np.nan)}, id="N is nan"),
        pytest.param({"extra": DENSE.extra[:7, :7]}, id="N has another shape"),
        pytest.param({"extra": DENSE.extra + 0j}, id="N is complex"),
        pytest.param({"diagonal": DENSE.diagonal[:7]}, id="y has another shape"),
        pytest.param({"diagonal": DENSE.diagonal.astype(np.float32)}, id="y is inexact"),
        pytest.param({"rows": DENSE.rows[:, :1]}, id="r has another shape"),
    ],
)
def test_a_certificate_with_one_flaw(change):
    assert says(planted(CLEAR), replace(DENSE, **change)) is None


@pytest.mark.parametrize("dense_limit", [500, 0], ids=["cholesky", "lanczos"])
@pytest.mark.parametrize(("least", "verdict"), [(-0.1, None), (1e-10, None), (1e-6, True)])
def test_the_slack_must_be_definite_by_a_margin(least, verdict, dense_limit, monkeypatch):
    monkeypatch.setattr(verify, "DENSE_LIMIT", dense_limit)
    cost = with_least_eigenvalue(least)
    assert says(planted(cost), by_hand(cost)) is verdict


@pytest.mark.parametrize("dense_limit", [500, 0], ids=["cholesky", "lanczos"])
@pytest.mark.parametrize(("level", "verdict"), [(0.9, True), (1.1, None)])
def test_the_slack_counts_n(level, verdict, dense_limit, monkeypatch):
    """On the range of P, the rank-one block is level·CHECKER, whose eigenvalue is 4·level."""
    monkeypatch.setattr(verify, "DENSE_LIMIT", dense_limit)
    uneven = 3 + level**0.5 * (SPLIT + SPLIT[::-1])
    cost = np.where(SAME, 1.0, -np.outer(uneven, uneven) + level * (CHECKER + CHECKER.T))
    certificate = by_hand(cost)
    assert says(planted(cost), certificate) is verdict
    halved = replace(
        certificate, rows=certificate.rows / 2, extra=~SAME * np.outer(uneven, uneven) / 2
    )
    assert says(planted(cost), halved) is verdict


def test_lanczos_that_runs_out_proves_nothing(monkeypatch):
    monkeypatch.setattr(verify, "DENSE_LIMIT", 0)
    monkeypatch.setattr("pecok_sbm.sdp.definite.LANCZOS_STEPS", 1)
    assert says(planted(CLEAR), by_hand(CLEAR)) is None


def test_n_must_be_positive_by_a_margin():
    """With nothing between them, merging the communities is a tie."""
    cost = 1e6 * blocks(1, -1e-10)
    assert says(planted(cost), by_hand(cost)) is None


def test_a_residual_is_charged_to_n():
    """Merging gains, and a residual of 1e-6 would hide it."""
    cost = blocks(1, 1e-7)
    assert says(planted(cost), replace(by_hand(cost), rows=1e-6 * (1 - Z))) is None


def test_a_residual_is_charged_to_the_slack():
    """A split gains, and raising y by a residual of 1e-6 would hide it."""
    cost = with_least_eigenvalue(-1e-7)
    assert says(planted(cost), replace(by_hand(cost), diagonal=ZEROS + 4 + 1e-6)) is None


def test_the_margin_worked_out_by_hand():
    """u = (1, 1, 1, 1, 1, 1), sizes 4 and 2, ‖C‖ ≤ 6, and a residual of 1e-6 in y."""
    labels = np.array([0, 0, 0, 0, 1, 1])
    own = np.eye(2)[labels]
    cost = 2 * own @ own.T - 1
    witness = Certificate(own @ [4, 2] + 1e-6, (1 - own) * [4, 2])
    size = 6 + 4.000001 + 4
    repair = 8 * (1e-6 + 64 * 2.0**-53 * size) * 4 / 2
    margin = verify.certificate_margin(planted(cost, labels=labels), witness)
    assert margin == pytest.approx(1e-9 * size + 8 * repair * 6, rel=2e-9)


def graphs():
    for seed, p in enumerate(np.linspace(0.8, 0.4, 40)):
        yield ps.planted_partition(30, 3, p, 0.12, seed)


@pytest.mark.parametrize(
    ("smaller", "larger", "options"),
    [
        ("sdp1", "peng-wei", {}),  # a unit diagonal, against only its trace
        ("sdp1", "sdp2", {}),  # a fixed vector, against only its total
        ("sdp2", "cmm", {}),  # a total, against none
        ("peng-wei", "pecok-adaptive", {"kappa": 0}),  # a trace, against none
    ],
)
def test_a_witness_does_not_carry_over_to_a_set_with_other_equalities(smaller, larger, options):
    """Where only the smaller set is tight, each of the two witnesses is a lie in the other set."""
    for graph, labels in graphs():
        same_cost = {"cost": lambda A: A, "verdict_iterations": 40}
        small = partition(graph, labels, smaller, **same_cost)
        large = partition(graph, labels, larger, **same_cost, **options)
        yes = ps.certify(graph, labels, smaller, **same_cost)
        no = ps.certify(graph, labels, larger, **same_cost, **options)
        if yes.tight and no.tight is False:
            assert says(large, yes.witness) is None and says(small, no.witness) is None
            if isinstance(no.witness, Direction):
                return
    pytest.fail("no graph parts the two sets by a direction")


def test_multipliers_of_a_total_are_checked_with_it():
    certificate = Certificate(ZEROS + 2, 2 * (1 - Z), total=0.5)
    assert says(planted(blocks(1, 0), "sdp2"), certificate) is True
    assert says(planted(blocks(1, 0), "sdp2"), replace(certificate, total=np.nan)) is None


def test_one_point_is_claimed_only_where_there_is_one():
    one_block = np.zeros(8, int)
    assert says(planted(CLEAR, "sdp1", one_block), OnlyPoint()) is True
    assert says(planted(CLEAR, "cmm", one_block), OnlyPoint()) is None
    verdict = ps.certify(np.zeros((8, 8)), one_block, "cmm", cost=lambda _: CLEAR)
    assert verdict.tight is False


def test_a_partition_outside_the_feasible_set_has_no_verdict():
    uneven = Partition(planted(CLEAR, "sdp1").program, np.array([0, 0, 0, 1, 1, 1, 1, 1]))
    assert says(uneven, Rival(HALVES)) is None


@pytest.mark.parametrize(
    ("method", "between", "labels", "verdict"),
    [
        ("sdp1", 1, [0, 1] * 4, False),  # a tie
        ("sdp1", 1, list("abababab"), False),
        ("sdp1", 1 - 1e-12, [0, 1] * 4, None),  # worse, if only just
        ("sdp1", 1, [1] * 4 + [0] * 4, None),  # the same under other names
        ("sdp1", 1, [0] * 7 + [1], None),  # not feasible
        ("sdp1", 1, [0, 1] * 3, None),
        ("cmm", 1, [0] * 8, False),
        ("abh", 1, [0] * 8, False),
        ("peng-wei", 1, [0, 0, 1, 1, 2, 2, 2, 2], None),
    ],
)
def test_rivals(method, between, labels, verdict):
    assert says(planted(blocks(1, between), method), Rival(np.array(labels))) is verdict


def test_a_finer_rival_is_another_partition_and_rounding_is_a_tie():
    assert says(planted(blocks(0, -1)), Rival(np.arange(8))) is False
    assert says(planted(blocks(1, 1 - 1e-15), "sdp1"), Rival(np.arange(8) % 2)) is False


def test_a_blend_must_be_feasible_and_as_good():
    """Pairs have a total of 16, one block has 64, and 32 is feasible: two thirds to one third."""
    pairs, one = np.arange(8) // 2, np.zeros(8, int)
    in_pairs = pairs[:, None] == pairs
    for between, verdict in ((1, False), (0.99, None)):
        cost = np.where(in_pairs, 5, blocks(1, between))
        assert says(planted(cost, "sdp2"), Blend(pairs, one)) is verdict
    tied = planted(blocks(1, 1), "sdp2")
    for finer, coarser in (
        (HALVES, one),
        (pairs, HALVES),
        (one, pairs),
        (pairs[1:], one),
        (pairs, one[1:]),
    ):
        assert says(tied, Blend(finer, coarser)) is None
    assert says(planted(blocks(1, 1), "sdp1"), Blend(pairs, one)) is None


def test_pieces_decide_only_where_their_proof_holds():
    pairs = np.arange(8) // 2
    both_split = 3.0 * (pairs[:, None] == pairs) - 1
    one_split = np.where(HALVES[:, None] + HALVES == 2, 2, both_split)
    for cost, verdict in ((CLEAR, True), (one_split, True), (both_split, False)):
        assert says(planted(cost - 9 * np.eye(8), "abh"), Pieces()) is verdict

    def with_entry(i, j, value):
        cost = one_split.copy()
        cost[i, j] = cost[j, i] = value
        return cost

    for case in (
        planted(with_entry(3, 7, -0.999), "abh"),  # an edge between the communities
        planted(with_entry(1, 2, -1.001), "abh"),  # a negative edge within one
        planted(one_split + 1, "abh"),  # ω is 0
        planted(
            np.where(np.arange(8)[:, None] // 5 == np.arange(8) // 5, 1.0, -1),
            "abh",
            np.arange(8) // 5,
        ),
        planted(one_split, "cmm"),
        planted(one_split, "sdp2"),
        planted(one_split, "cmm", np.zeros(8, int)),
    ):
        assert says(case, Pieces()) is None


def test_pieces_do_not_form_a_square():
    cliques = np.equal.outer(HALVES, HALVES) * 1.0
    for power, verdict in ((1, True), (2, None)):
        cost = ps.Cost(cliques, power, low_rank=((-0.5, np.ones(8)),))
        case = partition(np.zeros((8, 8)), HALVES, "abh", cost=lambda _, cost=cost: cost)
        assert says(case, Pieces()) is verdict


def splitting(vector, flows=0.0):
    """The direction of `cmm` along vvᵀ, with its diagonal cancelled."""
    return Direction(vector[:, None], ZEROS, flows * (1 - Z) - Z * vector[:, None] ** 2 / 2)


def test_honest_directions_pass():
    assert says(planted(with_least_eigenvalue(-1e-6)), splitting(SPLIT)) is False
    assert says(planted(blocks(1, 1e-6)), splitting(ZEROS, flows=1)) is False
    assert says(planted(blocks(-1, -1)), Direction(ZEROS[:, None], ZEROS + 2, -Z)) is False


@pytest.mark.parametrize(
    "direction",
    [
        pytest.param(splitting(SPLIT), id="it is downhill"),
        pytest.param(splitting(ZEROS), id="it is 0"),
        pytest.param(splitting(ZEROS, flows=-1), id="it goes through the floor"),
        pytest.param(Direction(ZEROS[:, None], ZEROS - 2, Z), id="it leaves the cone"),
        pytest.param(Direction(ZEROS[:, None], ZEROS, Z), id="it leaves the diagonal"),
        pytest.param(Direction(np.ones((7, 1)), ZEROS, Z), id="V has another shape"),
        pytest.param(Direction(ZEROS[:, None], ZEROS[1:], Z), id="t has another shape"),
        pytest.param(Direction(ZEROS[:, None], ZEROS, Z[:, :1]), id="W has another shape"),
        pytest.param(splitting(SPLIT * np.nan), id="it is nan"),
    ],
)
def test_a_direction_with_one_flaw(direction):
    assert says(planted(CLEAR), direction) is None


def test_a_slope_must_be_positive_by_a_margin():
    assert says(planted(with_least_eigenvalue(-1e-9)), splitting(SPLIT)) is None


def test_the_floor_is_checked_pair_by_pair_where_the_bound_fails(monkeypatch):
    cost = blocks(1, -0.01) + 2 * (CHECKER + CHECKER.T)
    vector = SPLIT + SPLIT[::-1]  # its products between the communities are ±1
    assert says(planted(cost), splitting(vector, flows=0.5)) is False
    assert says(planted(cost), splitting(vector, flows=0.45)) is None
    assert says(planted(cost), splitting(1e4 * vector, flows=0.45e8)) is None
    lopsided = splitting(2 * SPLIT + SPLIT[::-1], flows=1)  # the bound asks for flows of 1.25
    assert says(planted(cost), lopsided) is False
    barely = replace(lopsided, moves=lopsided.moves - 0.01 * (1 - Z))
    assert says(planted(cost), barely) is None
    monkeypatch.setattr(verify, "PAIRS_LIMIT", 7)
    assert says(planted(cost), lopsided) is None
    assert says(planted(cost), splitting(vector, flows=0.5)) is False


def test_a_direction_too_small_to_square_proves_nothing():
    tiny = Direction(1e-170 * np.ones((8, 1)), ZEROS, 0 * Z)
    assert says(planted(1e100 * blocks(2, -1)), tiny) is None


def test_a_drift_is_charged_to_the_slope():
    """A drift costs 32(‖C‖ + gap/room), and the honest slope is 1."""
    assert verify._price_of_drift(planted(CLEAR)) == pytest.approx(32 * (8 + (32 - 4) / 4))
    cost = with_least_eigenvalue(-0.25)
    price = verify._price_of_drift(planted(cost))
    for share, verdict in ((0.9, False), (1.1, None)):
        drift, honest = share / price, splitting(SPLIT)
        off_diagonal = replace(honest, padding=drift / 8 * np.eye(8)[7])
        under_floor = replace(honest, moves=honest.moves - drift / 16 * (1 - Z))
        assert says(planted(cost), off_diagonal) is says(planted(cost), under_floor) is verdict


@pytest.fixture(params=[300, 3], ids=["whole", "in blocks"])
def weighted(request, monkeypatch):
    """A random cost under uneven weights, with u, Z and the pairs between communities."""
    monkeypatch.setattr("pecok_sbm.linalg.BLOCK_ENTRIES", 0)
    monkeypatch.setattr("pecok_sbm.linalg.LEAST_ROWS", request.param)
    rng, labels = np.random.default_rng(0), np.array([0, 1, 2, 0, 1, 0, 2, 0])
    C, u = rng.standard_normal((8, 8)), rng.uniform(0.3, 3, 8)
    case = Partition(Program(Cost(C + C.T), KMeans(u, 3)), labels)
    return case, C + C.T, u, np.eye(3)[labels] * u[:, None], labels[:, None] != labels, rng


def test_a_direction_is_measured_as_its_matrix_would_be(weighted):
    case, C, u, Z, between, rng = weighted
    V, t, W = rng.standard_normal((8, 2)) / 3, rng.random(8), rng.standard_normal((8, 3))
    D, direction = V @ V.T + np.diag(t) + Z @ W.T + W @ Z.T, Direction(V, t, W)
    diagonal, image = verify.diagonal_and_image(case, direction)
    assert diagonal == pytest.approx(D.diagonal()) and image == pytest.approx(D @ u)
    assert verify.slope(case, direction) == pytest.approx(np.vdot(C, D))
    drifts = [equality.drift(diagonal, image) for equality in case.family.equalities]
    assert drifts == pytest.approx([abs(D @ u / u).max(), abs(D.trace())])
    assert verify.least_between(case, V, W) == pytest.approx((D / np.outer(u, u))[between].min())

    V[case.labels == 2] = 0  # then no product with that community needs bounding
    halves = np.outer((V**2).sum(1) / u**2 / 2, case.labels != 2)
    bounds = (Z @ W.T + W @ Z.T) / np.outer(u, u) - halves - halves.T
    assert verify._bound_between(case, V, W) == pytest.approx(bounds[between].min())

    squares, masses = (V**2).sum(1) + t, (Z**2).sum(0)
    largest = max(squares / u**2) + 2 * abs(W.T / u).max()
    size, rounding = verify._size_and_rounding(case, Direction(V, t, W))
    assert size == pytest.approx(squares.sum() + np.sqrt((W**2 @ masses).sum()))
    assert rounding * 2.0**53 == pytest.approx((64 + 2 + 3) * (u @ u) * largest)


@pytest.mark.parametrize(
    "family", [KMeans(np.arange(1.0, 9), 2), KMeans(ZEROS + 1, 7), Simplex(8, 3)]
)
def test_the_price_of_drift_is_that_of_the_docs(family):
    C, u, (a, b) = CLEAR + 2, family.weights, family.interior
    case = Partition(Program(Cost(C), family), np.arange(8) % family.K)
    gap = np.vdot(C, case.matrix - a * np.eye(8) - b * np.outer(u, u))
    room = min(8 * a, u @ u * (b - family.floor))
    assert verify._price_of_drift(case) == pytest.approx(32 * (16 + abs(gap) / room))


def test_a_certificate_is_measured_as_its_matrix_would_be(weighted):
    case, C, _, Z, between, rng = weighted
    y, r = 1e3 + ZEROS, rng.uniform(1, 2, (8, 3)) * (Z == 0)
    towards, totals = r[:, case.labels], (Z.T @ r)[case.labels][:, case.labels]
    N = towards * towards.T / np.sqrt(np.where(between, totals * totals.T, 1))
    witness, x = Certificate(y, r, total=0.7), rng.standard_normal(8)
    S = np.diag(y) + 0.7 - C - N
    assert verify.slack_operator(case, witness, 0.1)(x) == pytest.approx(S @ x - 0.1 * x)
    basis = null_space(Z.T)
    least = np.linalg.eigvalsh(basis.T @ S @ basis)[0]
    assert verify.slack_violation(case, witness, least - 1e-6, rng) is None
    assert verify.slack_violation(case, witness, least + 1e-6, rng) is not None


def test_the_margin_under_uneven_weights_is_that_of_the_docs():
    u = np.array([0.5, 1, 2, 4, 1, 1, 3, 1])
    Z = np.eye(2)[HALVES] * u[:, None]
    cost = Z @ Z.T
    case = Partition(Program(Cost(cost), KMeans(u, 2)), HALVES)
    exact = rank_one(case, ZEROS + 1)
    witness = replace(exact, diagonal=ZEROS + 1 + 1e-5)
    away = np.eye(8) - np.outer(u, u) / (u @ u)
    size = cost.sum(1).max() + 1 + (exact.rows.T / u).max()
    repair = 8 * 1e-5 * abs((away @ Z).T / u).max() * 21.25 / 12
    margin = 1e-9 * size + 8 * repair * (u @ u) / 0.25
    assert verify.certificate_margin(case, witness) == pytest.approx(margin, rel=1e-6)


@pytest.mark.parametrize("method", ["pecok-dc", "sdp1", "sdp2"])
def test_the_equalities_hold_at_a_partition_and_nowhere_near(method):
    case = partition(*ps.planted_partition(12, 3, 0.9, 0.2, seed=0), method)
    for equality in case.family.equalities:
        assert equality.stated(cp.Constant(case.matrix)).value()
        assert not equality.stated(cp.Constant(1.1 * case.matrix)).value()


def test_a_family_with_one_point_has_no_direction():
    one_block = planted(CLEAR, "sdp1", np.zeros(8, int))
    assert says(one_block, Direction(SPLIT[:, None], ZEROS, np.zeros((8, 1)))) is None


def test_moves_of_a_simplex_count_only_on_its_range():
    """Equal moves towards all corners would leave the cone unseen."""
    assert says(planted(CLEAR, "abh"), Certificate(ZEROS + 6, 2 * (1 - Z))) is True
    cost = blocks(2, 0.5)  # merging gains
    assert says(planted(cost, "abh"), Direction(ZEROS[:, None], ZEROS, 1 - Z)) is None
    assert says(planted(cost, "abh"), Direction(ZEROS[:, None] + 1, ZEROS, 0.5 - Z)) is False


@pytest.mark.parametrize(("method", "n"), [("perry-wein", 600), ("sdp1", 2001)])
def test_idle_moves_buy_no_tolerance(method, n):
    """Antisymmetric moves add nothing to D. Were a tolerance to grow with them, n errors would."""
    Q = np.where(np.eye(3), 0.5, 0.05)
    graph, labels = ps.sample([n // 3] * 3, Q, seed=0)
    told = {"oracle": ps.Oracle(Q, labels)} if method == "perry-wein" else {}
    case, own = partition(graph, labels, method, **told), np.eye(3)[labels]
    idle = own @ np.array([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    for error in 10.0 ** np.arange(-18, 0):
        assert says(case, Direction(np.zeros((n, 1)), np.zeros(n), idle + error * own)) is None


PROGRAMS = [name for name, method in ps.METHODS.items() if method.program]


@pytest.mark.parametrize("method", PROGRAMS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), share=st.floats(0, 1), power=st.integers(-16, 0))
def test_no_cost_has_witnesses_of_both_verdicts(method, seed, share, power):
    """Close in on the border between tight and not, and offer each side the other's witnesses."""
    rng = np.random.default_rng(seed)
    labels = np.arange(12) % (2 if method == "abh" else 3)
    signal = np.where(labels[:, None] == labels, 1.0, -1.0)
    noise = rng.standard_normal((12, 12))
    graph = np.triu(rng.random((12, 12)), 1)
    options = {"kappa": 3.0} if method == "pecok-adaptive" else {}
    if method == "perry-wein":
        options["oracle"] = ps.Oracle(np.where(np.eye(3), 0.6, 0.1), labels)

    low, high, cases, witnesses = 0.0, 4.0, [], []
    for _ in range(7):
        level = (low + high) / 2
        options["cost"] = lambda _, level=level: signal + level * (noise + noise.T)
        verdict = ps.certify(graph + graph.T, labels, method, verdict_iterations=30, **options)
        low, high = (level, high) if verdict.tight else (low, level)
        cases.append(partition(graph + graph.T, labels, method, **options))
        witnesses.append(verdict.witness)

    def inflated(witness):
        """Nudged by a residual, and grown where that changes nothing."""
        nudge = share * 10.0**power
        if isinstance(witness, Certificate):
            return replace(
                witness, diagonal=witness.diagonal + nudge, rows=witness.rows * (1 + nudge)
            )
        if isinstance(witness, Direction):
            turn = rng.standard_normal((labels.max() + 1,) * 2) * 10.0 ** (power + 14)
            idle = cases[0].indicators @ (turn - turn.T + nudge * np.eye(len(turn)))
            return replace(witness, moves=witness.moves + idle)
        return witness

    for case in cases[-3:]:
        said = {says(case, x) for x in witnesses + [inflated(x) for x in witnesses]}
        assert not {True, False} <= said
