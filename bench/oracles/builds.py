"""Contestants as object files, and the cache that keeps the peers' between runs."""

import hashlib
import json
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scalyc-oracles"
COMPILERS = [name for name in ("gcc", "clang-22") if shutil.which(name)]
COMPILE_SECONDS = 600  # of CPU time, after which a form is dropped

Entries = Sequence[Sequence[int]]  # the rows, then the columns, of a sparse matrix's values in their order


class Failure(Exception):
    """Something that has no time to report."""


@dataclass(frozen=True)
class Form:
    """One way to write an oracle in C: files that define the pointer entry `oracle`."""

    name: str
    sources: Sequence[str]
    work: int
    entries: Entries
    limit: int = COMPILE_SECONDS
    clang_flags: Sequence[str] = ()


@dataclass(frozen=True)
class Build:
    """Position-independent objects that define a pointer entry."""

    form: str
    objects: Sequence[str]
    seconds: float  # of CPU time
    work: int
    entries: Entries
    symbol: str = "oracle"
    real: str = "float64"

    @property
    def bytes(self) -> int:
        """Of code and data, without the symbols and relocations that a linker uses up."""
        totals = run("size", "size", "--totals", *self.objects).splitlines()[-1].split()
        return int(totals[0]) + int(totals[1])


def run(doing: str, *command: object) -> str:
    try:
        done = subprocess.run([*map(str, command)], capture_output=True, errors="replace", timeout=COMPILE_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{doing} failed: {error}") from error
    if done.returncode:
        how = f"status {done.returncode}" if done.returncode > 0 else f"signal {-done.returncode}"
        raise Failure("\n    ".join([f"{doing} failed with {how}", *done.stderr.splitlines()[:8]]))
    return done.stdout


def child_seconds() -> float:
    """The CPU time of all the commands that have ended. Unlike wall time, it does not grow with the machine's load."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def c_flags(cpu: str) -> list[str]:
    # With plain -fPIC, GCC would not inline helper functions.
    return ["-O3", f"-march={cpu}", "-fno-math-errno", "-fPIC", "-fno-semantic-interposition", "-w"]


@cache
def identity(compiler: str, cpu: str) -> list[str]:
    """The predefined macros, which name the compiler's version and the CPU's features."""
    return sorted(run(compiler, compiler, *c_flags(cpu), "-dM", "-E", "-x", "c", os.devnull).splitlines())


def cache_entry(suffix: str, *key: object) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / (hashlib.sha256(repr(key).encode()).hexdigest()[:32] + suffix)


def write_json(path: Path, value: object) -> None:
    """Whole or not at all, so that an interrupted run leaves a sound cache."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(value))
    draft.replace(path)


def compile_cached(source: str, compiler: str, cpu: str, flags: Sequence[str], limit: int) -> tuple[str, float] | None:
    """The object and the seconds that it took, or None if it needs more than `limit`."""
    command = [compiler, *c_flags(cpu), *flags, "-c", "peer.c"]
    record = cache_entry(".json", source, command, identity(compiler, cpu), limit)
    product = record.with_suffix(".o")
    if not record.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            Path(folder, "peer.c").write_text(source)
            start = child_seconds()
            limited = ["sh", "-c", f'ulimit -c 0; ulimit -t {limit}; exec "$@"', "sh", *command]
            done = subprocess.run(limited, cwd=folder, capture_output=True, text=True)
            seconds = child_seconds() - start
            if done.returncode == 0:
                Path(folder, "peer.o").replace(product)
            elif seconds < 0.9 * limit:
                raise Failure(f"{compiler} failed on a peer's source:\n{done.stderr}")
            write_json(record, {"seconds": seconds, "finished": done.returncode == 0})
    outcome = json.loads(record.read_text())
    return (str(product), outcome["seconds"]) if outcome["finished"] else None


def compile_form(form: Form, cpu: str) -> list[Build]:
    """Under each compiler that finishes in time."""
    builds = []
    for compiler in COMPILERS:
        flags = form.clang_flags if "clang" in compiler else ()
        parts = [part for source in form.sources if (part := compile_cached(source, compiler, cpu, flags, form.limit))]
        if len(parts) == len(form.sources):
            objects, seconds = zip(*parts, strict=True)
            builds.append(Build(f"{form.name}, {compiler}", objects, sum(seconds), form.work, form.entries))
    return builds
