"""Checks contestants' values and times them, through driver.c."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from builds import Build, Failure, compile_cached, run
from peers import Expected

RUNS = 4  # each on fresh copies of the code: where a file lands in memory can slow it for as long as it exists
ROUNDS = 10
# An error may be the first share of its entry's largest magnitude over the points, so that small entries count too,
# plus the second share of the whole matrix's, for entries whose terms cancel.
TOLERANCES = {"float64": (1e-9, 1e-14), "float32": (1e-3, 1e-6)}


class Race:
    """One oracle's contestants, in a scratch folder."""

    def __init__(self, expected: Expected, folder: Path) -> None:
        self.expected, self.folder = expected, folder
        self.entrants: list[tuple[Build, Path]] = []
        driver = compile_cached(Path(__file__).with_name("driver.c").read_text(), "gcc", "native", [], 60)
        assert driver
        run("link", "gcc", driver[0], "-ldl", "-o", folder / "driver")
        expected.points.tofile(folder / "points")

    def enter(self, build: Build) -> None:
        """Admits a contestant if its values are right. It runs alone, so that a crash is known to be its own."""
        library = self.folder / f"contestant{len(self.entrants)}.so"
        run("link", "gcc", "-shared", "-Wl,-Bsymbolic", *build.objects, "-lmvec", "-lm", "-o", library)
        self._drive(0, [(build, library)])
        self._check(build)
        self.entrants.append((build, library))

    def microseconds(self) -> list[float]:
        """For one call of each entrant."""
        rounds = []
        for k in range(RUNS):
            copies = [(build, Path(shutil.copy(library, f"{library}.{k}"))) for build, library in self.entrants]
            rounds += self._drive(ROUNDS, copies).splitlines()
        return [1e6 * float(seconds) for seconds in np.loadtxt(rounds, ndmin=2).min(axis=0)]

    def _drive(self, rounds: int, entrants: Sequence[tuple[Build, Path]]) -> str:
        words = [
            self.folder / "points",
            self.folder / "values",
            len(self.expected.points),
            *self.expected.sizes,
            rounds,
        ]
        for build, library in entrants:
            words += [library, build.symbol, np.dtype(build.real).itemsize, build.work, len(build.entries[0])]
        return run("run", self.folder / "driver", *words)

    def _check(self, build: Build) -> None:
        """Compares as matrices: the order is the contestant's own, and an entry that one side lacks is zero."""
        found = np.fromfile(self.folder / "values", dtype=build.real).reshape(len(self.expected.points), -1)
        entries, slots = np.unique(np.hstack([self.expected.entries, build.entries]), axis=1, return_inverse=True)
        wanted, given = np.zeros((2, len(found), entries.shape[1]))
        expected_slots, own_slots = np.split(slots.ravel(), [self.expected.values.shape[1]])
        wanted[:, expected_slots], given[:, own_slots] = self.expected.values, found
        own, overall = TOLERANCES[build.real]
        wrong = np.argwhere(~(abs(given - wanted) <= own * abs(wanted).max(axis=0) + overall * abs(wanted).max()))
        if len(wrong):
            point, k = wrong[0]
            raise Failure(
                f"entry ({entries[0, k]}, {entries[1, k]}) is {given[point, k]:.17g}, not {wanted[point, k]:.17g} "
                f"({len(wrong)} of {given.size} values are wrong)"
            )
