"""Ten scripts that were written for NumPy, run unchanged with `bale.open` in place of `np.load`.

Each runs on large operands and on small ones, and gives NumPy's answer. "growth" is the time of
four times the steps, over four times that of the usual number: 1 is linear, and 4 quadratic.

    python bench/scripts.py [name ...]
"""

import io
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bale
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from measure import medians, print_machine, print_table, scratch_folder, verdict
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

Load = Callable[[str], Any]


def conjugate_gradients(load: Load, steps: int) -> Any:
    A = load("matrix")
    b = np.ones(len(A))
    x = np.zeros(len(A))
    r = b - A @ x
    p = r.copy()
    rs = r @ r
    for _ in range(steps):
        Ap = A @ p
        alpha = rs / (p @ Ap)
        x = x + alpha * p
        r = r - alpha * Ap
        rs_new = r @ r
        if np.sqrt(rs_new) < 1e-150:
            break
        p = r + rs_new / rs * p
        rs = rs_new
    return x


def power_iteration(load: Load, steps: int) -> Any:
    """It never looks at its result."""
    A = load("matrix")
    v = np.ones(len(A))
    for _ in range(steps):
        v = A @ v
        v /= np.linalg.norm(v)
    return v @ A @ v


def logistic_regression(load: Load, steps: int) -> Any:
    X = load("samples")
    y = (X[:, 0] + X[:, 1] > 0).astype(float)
    w = np.zeros(X.shape[1])
    losses = []
    for _ in range(steps):
        p = 1 / (1 + np.exp(-(X @ w)))
        losses.append(float(-np.mean(y * np.log(p + 1e-9) + (1 - y) * np.log(1 - p + 1e-9))))
        w = w - 0.1 * (X.T @ (p - y)) / len(X)
    return losses


def k_means(load: Load, steps: int) -> Any:
    X = load("samples")
    centres = X[:4]
    shifts = []
    for _ in range(steps):
        distances = (X**2).sum(axis=1)[:, None] - 2 * X @ centres.T + (centres**2).sum(axis=1)
        labels = distances.argmin(axis=1)
        moved = np.stack([X[labels == k].mean(axis=0) for k in range(4)])
        shifts.append(float(np.abs(moved - centres).max()))
        centres = moved
    return shifts


def smoothing(load: Load, steps: int) -> Any:
    x = load("field")
    spreads = []
    for _ in range(steps):
        x = (x + np.roll(x, 1, -1)) / 2
        spreads.append(float(x.std()))
    return spreads


def heat_equation(load: Load, steps: int) -> Any:
    """It never looks at its result."""
    u = load("field").copy()
    for _ in range(steps):
        u[1:-1, 1:-1] += 0.2 * (
            u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
        )
    return u.std(axis=0)


def z_scores_by_row(load: Load, steps: int) -> Any:
    X = load("field")
    mu, sigma = X.mean(axis=0), X.std(axis=0)
    return [float(np.abs((X[i % len(X)] - mu) / sigma).max()) for i in range(steps)]


def principal_components(load: Load, steps: int) -> Any:
    X = load("samples")
    X = X[np.abs(X).max(axis=1) < 6]
    scaled = StandardScaler().fit_transform(X)
    return [PCA(k + 1).fit(scaled).explained_variance_ratio_.sum() for k in range(steps)]


def table_of_statistics(load: Load, steps: int) -> Any:
    X = load("samples")
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    table = pd.DataFrame({"size": np.sqrt((Z**2).sum(axis=1)), "group": Z.argmax(axis=1)})
    for k in range(steps):
        table[f"z{k}"] = Z[:, k]
    return table.groupby("group").mean().to_numpy()


def figures(load: Load, steps: int) -> Any:
    x = load("field")
    anomaly = x - x.mean(axis=0)
    limits = []
    for k in range(steps):
        figure, (left, middle, right) = plt.subplots(1, 3)
        left.imshow(anomaly, vmin=float(anomaly.min()), vmax=float(anomaly.max()))
        middle.plot(anomaly[k])
        counts, edges = np.histogram(anomaly, bins=50)
        right.stairs(counts, edges)
        figure.savefig(io.BytesIO(), format="png")
        limits.append([*middle.get_ylim(), *right.get_ylim()])
        plt.close(figure)
    return limits


@dataclass
class Script:
    run: Callable[[Load, int], Any]
    steps: int


SCRIPTS = [
    Script(conjugate_gradients, 25),
    Script(power_iteration, 25),
    Script(logistic_regression, 15),
    Script(k_means, 5),
    Script(smoothing, 15),
    Script(heat_equation, 10),
    Script(z_scores_by_row, 1000),
    Script(principal_components, 2),
    Script(table_of_statistics, 4),
    Script(figures, 1),
]

# The side of the square operands, and the most times NumPy's time that a script may take.
SIZES = {"34 MB": (2048, 2), "0.5 MB": (256, 6)}


def save_operands(folder: str, side: int) -> None:
    rng = np.random.default_rng(0)
    root = rng.normal(size=(side, side))
    centres = rng.normal(size=(4, 32))
    count = side * side // 32
    np.save(f"{folder}/matrix.npy", root @ root.T / side + 0.01 * np.eye(side))
    np.save(f"{folder}/field.npy", rng.normal(size=(side, side)).cumsum(axis=1))
    samples = centres[np.arange(count) % 4] + rng.normal(size=(count, 32))
    np.save(f"{folder}/samples.npy", samples)


def compare(script: Script, folder: str, target: float) -> list[str]:
    def run(load: Load, steps: int) -> np.ndarray:
        return np.asarray(script.run(lambda name: load(f"{folder}/{name}.npy"), steps))

    steps = script.steps
    np.testing.assert_allclose(run(bale.open, steps), run(np.load, steps), rtol=1e-6, atol=1e-9)
    (numpy,) = medians([lambda: run(np.load, steps)], 5)
    time.sleep(0.5)  # NumPy's BLAS threads spin for a while, on the cores that bale needs
    (own,) = medians([lambda: run(bale.open, steps)], 5)
    (longer,) = medians([lambda: run(bale.open, 4 * steps)], 1)
    return [
        script.run.__name__.replace("_", " "),
        f"{numpy * 1e3:.1f}",
        f"{own * 1e3:.1f}",
        f"{own / numpy:.2f}x",
        verdict(own / numpy, target, at_most=True),
        f"{longer / (4 * own):.2f}",
    ]


def main(names: list[str]) -> None:
    plt.switch_backend("agg")
    print_machine("numpy", "scikit-learn", "pandas", "matplotlib")
    chosen = [script for script in SCRIPTS if not names or script.run.__name__ in names]
    for size, (side, target) in SIZES.items():
        with scratch_folder() as folder:
            save_operands(folder, side)
            rows = [compare(script, folder, target) for script in chosen]
        print_table(
            [f"operands of {size}", "NumPy ms", "bale ms", "ratio", "target", "growth"], rows
        )


if __name__ == "__main__":
    main(sys.argv[1:])
