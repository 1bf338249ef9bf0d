"""`pecok-sbm recover`: from a graph file to a CSV of communities, with a summary on the side."""

import csv
import io
import logging
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pecok_sbm.methods.api import certify
from pecok_sbm.methods.likelihood import estimate_connectivity
from pecok_sbm.methods.table import METHODS, check_method
from pecok_sbm.metrics import misclassified, nmi
from pecok_sbm.networks.clustering import Clustering, cluster
from pecok_sbm.networks.files import Network, read_network
from pecok_sbm.networks.tables import GROUPS, read_pairs
from pecok_sbm.output import atomic, write_text

say = logging.getLogger("pecok_sbm").info
_FORMULA = re.compile(r"=|[-+@].*[(|!]", re.DOTALL)  # what a spreadsheet would run


def recover_file(given: Namespace) -> None:
    check_method(given.method, {})
    _check_outputs(given)
    network = read_network(given.graph)
    adjacency, counts = network.simple()
    for note in (f"{given.graph}: {counts}", *network.notes):
        say(note)
    truth = _truth(network, given.truth, given.truth_attribute)
    default = " (the default: PECOK corrected for uneven degrees)" * (given.method == "pecok-dc")
    say(f"method: {given.method}{default}")
    found = cluster(adjacency, given.k, given.method, given.seed, tol=given.tol)

    text = _csv(network.names, found.labels)
    if given.output:
        write_text(given.output, text)
    else:
        sys.stdout.write(text)
        sys.stdout.flush()
    for line in _summary(found, given.method, np.diff(adjacency.indptr), truth):
        say(line)
    if given.plot:
        from pecok_sbm.plots.matrices import sorted_matrices  # takes a second

        with atomic(given.plot) as scratch:
            figure = sorted_matrices(found.core, found.fit.labels, found.fit.matrix, given.method)
            figure.savefig(scratch, format=given.plot.suffix[1:].lower(), dpi=150)


def _check_outputs(given: Namespace) -> None:
    """Before the solve, so that none is wasted and no input is overwritten."""
    taken = [path.resolve() for path in (given.graph, given.truth) if path]
    for path in filter(None, (given.output, given.plot)):
        if path.resolve() in taken:
            raise ValueError(f"{path} is named twice, and writing it would destroy it")
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"cannot write {path}: it must be a file in a folder that exists")
        taken.append(path.resolve())
    if given.plot and given.plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise ValueError(f"the plot {given.plot} must end in .png, .pdf or .svg")


def _truth(network: Network, file: Path | None, attribute: str | None) -> np.ndarray | None:
    """Each node's true group, or "" where it has none."""
    if file and attribute:
        raise ValueError("give --truth or --truth-attribute, not both")
    if attribute:
        if attribute not in network.attributes:
            offered = ", ".join(network.attributes) or "none"
            raise ValueError(f"the nodes have no attribute {attribute!r}; they have: {offered}")
        return np.array(network.attributes[attribute])
    if file is None:
        return None
    groups: dict[str, str] = {}
    for name, group in read_pairs(file, GROUPS).pairs:
        if groups.setdefault(name, group) != group:
            raise ValueError(f"{file}: node {name!r} is in both {groups[name]!r} and {group!r}")
    names = [name.strip() for name in network.names]
    missing, foreign = sorted(set(names) - set(groups)), sorted(set(groups) - set(names))
    if missing and foreign:  # the sign of another numbering, under which any score would be wrong
        raise ValueError(
            f"{file} does not name the nodes as the graph does: it lacks {len(missing)} of them, "
            f"such as {missing[0]!r}, and has {len(foreign)} others, such as {foreign[0]!r}"
        )
    return np.array([groups.get(name, "") for name in names])


def _csv(names: list[str], labels: np.ndarray) -> str:
    guarded = ["'" + name if _FORMULA.match(name) else name for name in names]
    if guarded != names:
        say("names that a spreadsheet would run as formulas are written with a leading '")
    rows = zip(guarded, (label if label >= 0 else "" for label in labels), strict=True)
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([("node", "community"), *rows])
    return text.getvalue()


def _summary(
    found: Clustering, method: str, degrees: np.ndarray, truth: np.ndarray | None
) -> Iterator[str]:
    fit, left_out = found.fit, found.labels < 0
    sizes = np.bincount(fit.labels)
    yield f"sizes: {', '.join(map(str, sizes))}"
    if left_out.any():
        isolated = np.count_nonzero(left_out & (degrees == 0))
        stray = left_out.sum() - isolated
        yield f"no community: {isolated} isolated, and {stray} in stray components"
    Q = estimate_connectivity(found.core, np.eye(len(sizes))[fit.labels])
    yield "estimated Q:\n" + np.array2string(Q, 110, 3, True, threshold=200)
    if fit.objective is not None and fit.upper_bound is not None:
        gap = max(fit.upper_bound - fit.objective, 0) / max(abs(fit.objective), 1e-9)
        state = "converged" if fit.converged else "NOT converged"
        yield f"objective {fit.objective:.6g}, bound {fit.upper_bound:.6g}, gap {gap:.1e} ({state})"
        applies = METHODS[method].can_be_tight(sizes)
        tight = certify(found.core, fit.labels, method).tight if applies else False
        yield (
            "proved optimal for the program: "
            + {
                True: "yes, it is the only optimum",
                False: "no, it is rounded from the optimum or ties with another",
                None: "undecided",
            }[tight]
        )
    if truth is not None:
        scored = ~left_out & (truth != "")
        if scored.any():
            pair = truth[scored], found.labels[scored]
            yield f"misclassified: {misclassified(*pair)} of {scored.sum()}; NMI {nmi(*pair):.3f}"
        if not scored.all():
            yield f"not scored, for want of a community or a true group: {(~scored).sum()}"
