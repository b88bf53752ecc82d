"""Time Ebb's exact W1 and W2 beside POT's emd2, and check that the two agree.

    bench/peers/python bench/transport.py [--quick]

Ebb runs as bench/transport, on the same points. POT's cost matrix is made
before its clock starts. Times are CPU seconds over all threads, then wall seconds.
--quick checks agreement only, on small clouds with ties, repeats and unequal sizes.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import ot
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Points = NDArray[np.float64]
random = np.random.default_rng(0)


def awkward() -> Iterator[tuple[str, Points, Points]]:
    for dim in (1, 2, 5, 16):
        a, b = random.normal(size=(700, dim)), random.normal(size=(700, dim))
        yield "equal", a, b
        yield "unequal", a, 2 + 3 * b[:433]
        yield "ties", a.round(), b[:650].round()
        yield "repeats", a[random.integers(90, size=700)], b[random.integers(200, size=512)]
        yield "clusters", 0.01 * a + a.round(), 0.01 * b + np.sign(b)
        yield "heavy tails", a / b, (b / a)[:699]


def large() -> Iterator[tuple[str, Points, Points]]:
    for n in (2000, 5000, 10000):
        for dim in (2, 16):
            yield "normal", random.normal(size=(n, dim)), random.normal(size=(n, dim))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        program, files = Path(name, "transport"), [Path(name, "a.npy"), Path(name, "b.npy")]
        subprocess.run(["go", "build", "-o", program, "./bench/transport"], check=True)
        for (case, a, b), p in product(awkward() if "--quick" in sys.argv else large(), (2, 1)):
            np.save(files[0], a)
            np.save(files[1], b)
            before = os.times()
            ours, wall = map(float, subprocess.check_output([program, *files, str(p)]).split())
            cpu = sum(os.times()[2:4]) - sum(before[2:4])

            costs = cdist(a, b, "sqeuclidean" if p == 2 else "euclidean")
            pot_cpu, pot_wall = -time.process_time(), -time.perf_counter()
            theirs = ot.emd2([], [], costs, numItermax=10**9) ** (1 / p)
            pot_cpu, pot_wall = pot_cpu + time.process_time(), pot_wall + time.perf_counter()

            gap = abs(ours / theirs - 1)
            print(
                f"W{p} {case:11} {len(a):5} x {len(b):5} x {a.shape[1]:2}  gap {gap:.0e}  "
                f"Ebb {cpu:5.2f} {wall:5.2f}  POT {pot_cpu:5.2f} {pot_wall:5.2f}",
                flush=True,
            )
            if not gap <= 1e-6:
                sys.exit(f"Ebb has {ours} and POT has {theirs}")


if __name__ == "__main__":
    main()
