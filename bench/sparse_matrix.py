"""A sparse matrix of 10^6 x 10^6 with 10^7 non-zeros, beside SciPy."""

import tempfile
from pathlib import Path

import bale
import numpy as np
import scipy.sparse
from measure import medians, peak_memory, print_machine, print_table

SIDE, ENTRIES, RUNS = 10**6, 10**7, 7
MB = 1e6


def main() -> None:
    print_machine("numpy", "scipy")
    rng = np.random.default_rng(0)
    coords = tuple(rng.integers(0, SIDE, (2, ENTRIES), dtype="int32"))
    theirs = scipy.sparse.coo_array((rng.random(ENTRIES), coords), (SIDE, SIDE)).tocsr()
    ours, x, many = bale.asarray(theirs), rng.random(SIDE), rng.random((SIDE, 8))
    jobs = {
        "s.sum()": lambda s: s.sum(),
        "s.sum(axis=1)": lambda s: s.sum(axis=1),
        "s.sum(axis=0)": lambda s: s.sum(axis=0),
        "s * 2": lambda s: s * 2,
        "s @ x": lambda s: s @ x,
        "s.T @ x": lambda s: s.T @ x,
        "s @ 8 columns": lambda s: s @ many,
        "s[:500000]": lambda s: s[:500_000],
    }

    def finish(result: bale.Array) -> object:
        return result.compute() if result.kind == "sparse" else np.asarray(result)

    assert np.array_equal(ours @ x, theirs @ x)
    rows = []
    for name, job in jobs.items():
        works = [lambda job=job: finish(job(ours)), lambda job=job: job(theirs)]
        times, peaks = medians(works, RUNS), [peak_memory(work)[0] for work in works]
        cells = [f"{1000 * time:.0f}" for time in times] + [f"{times[1] / times[0]:.2f}x"]
        rows.append([name, *cells, *(f"{peak / MB:.0f}" for peak in peaks)])
    print_table(["", "bale ms", "SciPy ms", "speed", "bale MB", "SciPy MB"], rows)

    size = theirs.data.nbytes + theirs.indices.nbytes + theirs.indptr.nbytes
    print(f"The matrix takes {ours.cbytes / MB:.0f} MB, and SciPy's {size / MB:.0f} MB.")
    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = Path(folder, "matrix.bale")
        bale.save(path, ours, sync=False)

        def whole_job() -> object:
            s = bale.load(path)
            scaled = (s * 2).compute()
            return float(s.sum()), np.asarray(scaled @ x)

        print(
            f"Loading, summing, scaling and multiplying: {peak_memory(whole_job)[0] / MB:.0f} MB."
        )


if __name__ == "__main__":
    main()
