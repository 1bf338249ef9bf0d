"""Recheck a witness for `pecok` with NumPy alone: python check_witness.py FILE

FILE is from `pecok-sbm replay NAME ID -o FILE`. The program is: maximise ⟨A², B⟩ over symmetric
B that are ≥ 0 and positive semidefinite, with rows that sum to 1 and trace K. The claim is that
the partition's matrix B* is, or is not, its only optimum.
"""

import json
import sys
from fractions import Fraction

import numpy as np

file = np.load(sys.argv[1], allow_pickle=False)
claim = json.loads(str(file["claim"]))
if claim["method"] != "pecok" or "cost_values" in file or claim["options"].get("negate"):
    sys.exit("This checks only pecok, with its own cost.")

labels = np.unique(file["labels"], return_inverse=True)[1]
n, K = len(labels), labels.max() + 1
A = np.zeros((n, n))
np.add.at(A, tuple(file["edge_ends"].T), file["edge_values"])
C = (A + A.T) @ (A + A.T)
Z = np.eye(K)[labels]  # the communities' indicators
planted = Z / Z.sum(0) @ Z.T
between = planted == 0
centre = np.eye(n) - 1 / n
outside = np.linalg.svd(Z)[0][:, K:]  # a basis of the vectors that sum to 0 on each community
ROUNDING = n * np.finfo(float).eps


def certificate():
    """Let N ≥ 0 vanish within communities, and S = λI − C − N. For each feasible B,

        ⟨C, B* − B⟩ = ⟨N, B⟩ + ⟨S, B − B*⟩ ≥ μt − ρ(2√t + t),

    where t ≥ ‖B − B*‖²/2 is B's trace outside, μ the least eigenvalue of S there, and ρ the size
    of S on the centred indicators. So with ρ = 0 and μ > 0, no other B does as well as B*.
    """
    rows = file["witness_rows"]
    root = rows / np.sqrt(Z.T @ rows + np.eye(K))[labels]
    N = root[:, labels] * root[:, labels].T + file.get("witness_extra", 0)
    a, b = file.get("witness_crossed", np.zeros((2, n, K)))
    N = N + a[:, labels] * b[:, labels].T + b[:, labels] * a[:, labels].T
    N = np.where(between, np.maximum(N + N.T, 0) / 2, 0)  # admissible, whatever the file says
    S = file["witness_diagonal"][0] * np.eye(n) - C - N
    noise = ROUNDING * (np.linalg.norm(S) + np.linalg.norm(C))
    mu = np.linalg.eigvalsh(outside.T @ S @ outside)[0] - noise
    rho = np.linalg.norm(centre @ S @ centre @ planted) + noise
    return mu > rho and 3 * rho / (mu - rho) < 1e-5  # every optimum is this close to B*


def direction():
    """B* + εD is feasible and better for a small ε, if D passes these strict inequalities."""
    V, W = file["witness_vectors"], file["witness_moves"]
    D = V @ V.T + np.diag(file["witness_padding"]) + Z @ W.T + W @ Z.T
    D /= np.linalg.norm(D)
    # Spend half of the gain on leaning towards a matrix inside the feasible set.
    inward = (K - 1) / (n - 1) * centre + 1 / n - planted
    D += min(abs(np.vdot(C, D) / np.vdot(C, inward)) / 2, 1) * inward
    D = centre @ D @ centre  # rows that sum to 0
    D -= D.trace() / (n - 1) * centre  # and trace 0
    definite = np.linalg.eigvalsh(outside.T @ D @ outside)[0] > ROUNDING
    return definite and D[between].min() > ROUNDING and np.vdot(C, D) > ROUNDING * abs(C).max()


def rival():
    """Another partition into K groups does at least as well."""
    other = np.unique(file["witness_labels"], return_inverse=True)[1]

    def value(groups):
        members = [groups == k for k in range(K)]
        return sum(Fraction(C[np.ix_(x, x)].sum()) / int(x.sum()) for x in members)

    differs = len(set(zip(labels, other, strict=True))) > K
    return other.max() + 1 == K and differs and value(other) >= value(labels)


if K in (1, n):  # B* is the only feasible matrix
    holds = claim["tight"] is True
elif claim["tight"]:
    holds = claim["witness"] == "Certificate" and certificate()
else:
    holds = (
        direction() if claim["witness"] == "Direction" else claim["witness"] == "Rival" and rival()
    )
print(f"tight: {claim['tight']}, {'verified' if holds else 'NOT verified'}")
sys.exit(0 if holds else 1)
