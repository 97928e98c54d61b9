"""What the benchmark scripts share. Times are the least of several runs, so that other load disturbs them little."""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

MODELS = Path(__file__).resolve().parent / "models"
RACE_CAR = MODELS.parent / "oracles" / "race_car.apsi"


class Failure(Exception):
    """Something that has no figure to report."""


def run(*command: object) -> subprocess.CompletedProcess[str]:
    words = [*map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failure(f"`{' '.join(words)}` ended with status {done.returncode}\n{done.stderr}")
    return done


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float


def seconds(*command: object, repeats: int = 3) -> Seconds:
    def once() -> tuple[float, float]:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        run(*command)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        return wall, (after.ru_utime + after.ru_stime) - (before.ru_utime + before.ru_stime)

    return Seconds(*map(min, zip(*(once() for _ in range(repeats)), strict=True)))


def peak_bytes(*command: object) -> int:
    """Resident memory, from GNU time: a direct child of this process would start with Python's peak as its own."""
    return 1024 * int(run("time", "--format=%M", *command).stderr.splitlines()[-1])


def code_bytes(object_file: Path) -> int:
    """Without tables, which are in other sections."""
    return sum(map(int, re.findall(r"^\.text\S* +(\d+)", run("size", "-A", object_file).stdout, re.MULTILINE)))


def macro(header: Path, name: str) -> int:
    """The value of the first macro whose name matches a regular expression."""
    found = re.search(rf"^#define {name} (\d+)", header.read_text(), re.MULTILINE)
    if not found:
        raise Failure(f"{header.name} has no macro {name}")
    return int(found[1])


# It takes the compiler and a scratch folder, and gives a table's heading and then its rows.
Table = Callable[[str, Path], Iterable[Sequence[object]]]


def print_tables(description: str | None, tables: Mapping[str, Table]) -> int:
    """A script's main function. Prints the tables that the command line chooses, and gives the exit status."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scalyc", metavar="SCALYC")
    parser.add_argument("chosen", nargs="*", metavar="TABLE", help=f"any of {', '.join(tables)}; by default, all")
    options = parser.parse_args()
    for tool in (options.scalyc, "time", "size"):
        if not shutil.which(tool):
            parser.error(f"{tool} is not an executable")
    if unknown := [name for name in options.chosen if name not in tables]:
        parser.error(f"there is no table {unknown[0]}: choose from {', '.join(tables)}")

    status = 0
    for name in options.chosen or tables:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for index, row in enumerate(tables[name](options.scalyc, Path(scratch))):
                    print("|", " | ".join(map(str, row)), "|", flush=True)
                    if index == 0:
                        print("|" + "---|" * len(row))
            except Failure as failure:
                print(f"{name} FAILED: {failure}", file=sys.stderr)
                status = 1
        print()
    return status
