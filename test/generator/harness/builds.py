"""The ways to build and run a batch of cases."""

import random
import re
import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from programs.tree import Case

from .exports import call_exports
from .outcome import MODEL, BuildError, Outcome, run
from .sources import source

# Emitted C is promised to compile without a warning under these.
WARNINGS = (
    *("-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wdouble-promotion", "-Wfloat-equal", "-Wcast-align"),
    *("-Wstrict-prototypes", "-Wvla", "-Werror"),
)


@dataclass(frozen=True)
class Build:
    options: tuple[str, ...]  # of scalyc
    is_library: bool = False  # of exports, or else a program of test blocks
    c_compiler: tuple[str, ...] = ()  # with its options, if the library is made from emitted C
    copies_temporaries: bool = False

    def source(self, cases: Sequence[Case]) -> str:
        return source(cases, self.is_library, self.copies_temporaries)

    def commands(self, scalyc: str) -> list[list[str]]:
        if not self.is_library:
            return [[scalyc, "test", MODEL, "--quiet", *self.options]]
        emit = [scalyc, MODEL, "--quiet", *self.options, "-o"]
        if not self.c_compiler:
            return [[*emit, "model.so"]]
        return [
            [*emit, "model.c"],
            [*self.c_compiler, *WARNINGS, "-shared", "-fPIC", "model.c", "-o", "model.so", "-lm"],
        ]

    def outcomes(self, scalyc: str, cases: Sequence[Case]) -> dict[str, Outcome]:
        """By the name of each entry."""
        with tempfile.TemporaryDirectory(prefix="scalyc-generator-") as name:
            folder = Path(name)
            (folder / MODEL).write_text(self.source(cases))
            if not self.is_library:
                return read_tests(run(self.commands(scalyc)[0], folder, statuses=(0, 1)))
            for command in self.commands(scalyc):
                run(command, folder)
            return call_exports(folder / "model.so", [entry for case in cases for entry in case.entries])

    def __str__(self) -> str:
        text = " && ".join(map(shlex.join, self.commands("scalyc"))).replace(f" {' '.join(WARNINGS)}", " $WARNINGS")
        return f"{text}, with every temporary copied" if self.copies_temporaries else text


INTERPRETER = Build(("--engine", "interp"))
# Fusion and the tests for overlap are already in the interpreter's IR, so only a program without them shows a fault.
UNFUSED = Build(INTERPRETER.options, copies_temporaries=True)


def read_tests(output: str) -> dict[str, Outcome]:
    if not re.search(r"^\d+ passed, \d+ failed$", output, re.MULTILINE):
        raise BuildError(output)
    outcomes, current = {}, Outcome()
    for line in output.splitlines():
        if ending := re.fullmatch(r"(?:ok|FAILED) +(\w+)", line):
            outcomes[ending[1]], current = current, Outcome()
        elif error := re.search(r"error: (\w+)", line):
            current.error = error[1]
        elif not current.error:
            current.results.append(re.findall(r"[^\s\[\],]+", line))
    return outcomes


def code_options(rng: random.Random, lanes: Sequence[str]) -> tuple[str, ...]:
    effort = rng.choice(("-O2",) * 8 + ("-O0", "-O1", "-O3", "-Os"))
    budget = rng.choice(((), (), (), ("--frame-budget", "0"), ("--frame-budget", "256")))
    return (effort, *(("--lanes", rng.choice(lanes)) if effort in ("-O2", "-O3") else ()), *budget)


def machine_build(rng: random.Random) -> Build:
    options = code_options(rng, ("auto", "auto", "1", "2", "4", "4", "8", "16"))
    return Build((*options, "--cpu", rng.choice(("native", "native", "generic"))), is_library=rng.random() < 0.9)


def c_build(rng: random.Random, compiler: str) -> Build:
    options = code_options(rng, ("auto", "1", "2", "2", "4", "4", "8", "16"))
    flags = [rng.choice(("-O0",) * 5 + ("-O1",) * 4 + ("-O2",)), *rng.choice(((), ("-march=native",)))]
    if rng.random() < 0.25:
        options, flags = (*options, "--dialect", "c"), [*flags, "-std=c99", "-pedantic"]
    return Build(options, is_library=True, c_compiler=(compiler, *flags))
