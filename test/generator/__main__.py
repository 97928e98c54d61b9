"""Compares every way of running random programs, and prints a shrunk program for each kind of failure."""

import argparse
import collections
import itertools
import random
import shlex
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

from harness.builds import INTERPRETER, UNFUSED, Build, c_build, machine_build
from harness.compare import Comparer, Failure
from harness.shrink import shrink
from programs import derivative_case, language_case, nest_case

# Seeds share a file, and so a choice of builds, with those that have the same quotient by this.
BATCH_SIZE = 50
BACKENDS = ("llvm", "gcc", "clang-22", "llvm", "llvm")  # C compilers cost more
LONGEST_DETAIL = 1500


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="test/generator", description=__doc__)
    parser.add_argument("scalyc", type=lambda path: str(Path(path).resolve()), help="the compiler to test")
    parser.add_argument("--derivatives", action="store_true", help="test derivatives, not the rest of the language")
    parser.add_argument("--nests", action="store_true", help="test long loop nests, not the rest of the language")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program; the others count up from it")
    parser.add_argument("--count", type=int, default=200, help="how many programs")
    parser.add_argument("--backends", nargs="+", default=BACKENDS, help="llvm or C compilers, taken in turn")
    parser.add_argument("--builds", type=int, default=1, help="how many of those turns each batch gets")
    parser.add_argument("--options", type=shlex.split, default=[], help="more options for scalyc in compiled builds")
    parser.add_argument("--shrink-runs", type=int, default=300, help="the most smaller programs to try for a failure")
    parser.add_argument("--show", action="store_true", help="only print the programs")
    return parser.parse_args()


def choose_builds(batch: int, arguments: argparse.Namespace) -> list[Build]:
    turns = range(batch, batch + arguments.builds)
    backends = [arguments.backends[turn % len(arguments.backends)] for turn in turns]
    rng = random.Random(f"builds {batch}")
    builds = [machine_build(rng) if backend == "llvm" else c_build(rng, backend) for backend in backends]
    builds = [replace(build, options=(*build.options, *arguments.options)) for build in builds]
    if arguments.derivatives:  # they make several times as much code, and copies may reorder their sums
        return builds if batch % 4 == 0 or arguments.builds > 1 else []
    return builds if arguments.nests else [UNFUSED, *builds]


def report(failure: Failure) -> str:
    """A source file, whose comments say what goes wrong."""
    comments = textwrap.indent(f"{failure.build}\n{failure.detail[:LONGEST_DETAIL].strip()}", "# ")
    return f"{comments}\n{replace(failure.build, copies_temporaries=False).source([failure.case])}"


def main() -> int:
    arguments = parse_arguments()
    make_case = derivative_case if arguments.derivatives else nest_case if arguments.nests else language_case
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.show:
        print(INTERPRETER.source([make_case(seed) for seed in seeds]), end="")
        return 0
    comparer = Comparer(arguments.scalyc)
    gists: collections.Counter[str] = collections.Counter()
    for batch, its_seeds in itertools.groupby(seeds, lambda seed: seed // BATCH_SIZE):
        for failure in comparer.failures([make_case(seed) for seed in its_seeds], choose_builds(batch, arguments)):
            print(f"FAILED seed {failure.case.seed}: {failure.gist}", flush=True)
            gists[failure.gist] += 1
            if gists[failure.gist] == 1:
                print(report(shrink(comparer, failure, arguments.shrink_runs)), flush=True)
    print(f"{len(seeds)} programs, {gists.total()} failures")
    return 1 if gists else 0


sys.exit(main())
