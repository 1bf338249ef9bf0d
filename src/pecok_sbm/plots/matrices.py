"""The adjacency matrix, sorted by community, beside the program's solution."""

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from pecok_sbm.plots import style

PIXELS = 600  # a larger matrix is averaged down to this


def sorted_matrices(
    A: sparse.csr_array, labels: np.ndarray, solution: np.ndarray | None, method: str
) -> Figure:
    n, size = len(labels), min(len(labels), PIXELS)
    place = np.lexsort((-np.diff(A.indptr), labels)).argsort()
    pooling = sparse.csr_array((np.ones(n), (place * size // n, np.arange(n))))
    counts = pooling.sum(1)
    images = {"adjacency matrix": (pooling @ A @ pooling.T).toarray()}
    if solution is not None:
        images[f"solution of {method}"] = pooling @ (pooling @ solution).T
    style.apply_theme()
    figure, axes = style.panels(1, len(images), (4.8, 3.6))
    for (title, image), ax in zip(images.items(), axes[0], strict=True):
        image = image / np.outer(counts, counts)
        top = np.quantile(image[image > 0], 0.95)  # so that a few hubs do not wash out the rest
        shown = ax.imshow(image, cmap="Greys", vmax=top, extent=(0, n, n, 0))
        for end in np.bincount(labels).cumsum()[:-1]:
            ax.axhline(end, color=style.PALETTE[3], linewidth=0.6)
            ax.axvline(end, color=style.PALETTE[3], linewidth=0.6)
        ax.set(title=title, xlabel="node")
        figure.colorbar(shown, ax=ax, shrink=0.7)
    return style.finish(figure, "Nodes sorted by community, then by degree")
