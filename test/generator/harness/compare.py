"""Finds the cases of a batch on which a build and the interpreter disagree."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from programs.tree import Case

from .builds import INTERPRETER, Build
from .outcome import BuildError, Outcome

Outcomes = dict[str, Outcome]


@dataclass(frozen=True)
class Failure:
    case: Case
    build: Build
    gist: str  # failures with one gist are taken to be one fault
    detail: str


def difference(case: Case, build: Build, expected: Outcome, found: Outcome) -> tuple[str, str] | None:
    """Its gist and its detail."""
    for call, (wanted, given) in enumerate(zip(expected.results, found.results, strict=False)):
        for position, (a, b) in enumerate(itertools.zip_longest(wanted, given)):
            if a != b:
                return "the results differ", f"number {position} of line {call} is {b}, but the interpreter gives {a}"
    # Of several checks that would fail, any may be the one reported.
    is_other_check = {expected.error, found.error} <= case.possible_errors
    if len(expected.results) == len(found.results) and (expected.error == found.error or is_other_check):
        return None
    # A copy computes elements that a fused expression never needs, as when it is broadcast to an empty shape.
    if build.copies_temporaries and found.error in case.possible_errors and len(found.results) < len(expected.results):
        return None
    ends = [f"{outcome.error or 'no error'} after {len(outcome.results)} lines" for outcome in (found, expected)]
    return "the errors differ", f"it gives {ends[0]}, but the interpreter gives {ends[1]}"


def own_fault(case: Case, outcomes: Outcomes) -> tuple[str, str] | None:
    """What is wrong with the interpreter's outcomes in themselves."""
    for entry in case.entries:
        if (error := outcomes[entry.name].error) and error not in case.possible_errors:
            return f"an impossible {error}", f"{entry.name} guards against the {error} that it gives"
    if case.judge and (verdict := case.judge({entry.name: outcomes[entry.name].results for entry in case.entries})):
        return "the derivatives disagree", verdict
    return None


def split(build: Build, cases: Sequence[Case], error: BuildError) -> list[Sequence[Case]]:
    """Each case that the error points into and the rest, or else two halves."""
    last_lines = list(itertools.accumulate(build.source([case]).count("\n") + 1 for case in cases))
    blamed = {bisect.bisect_left(last_lines, line) for line in error.lines}
    if not blamed:
        return [cases[: len(cases) // 2], cases[len(cases) // 2 :]]
    rest = [case for position, case in enumerate(cases) if position not in blamed]
    return [*([cases[position]] for position in sorted(blamed)), rest]


class Comparer:
    def __init__(self, scalyc: str) -> None:
        self.scalyc = scalyc

    def _run(self, build: Build, cases: Sequence[Case], outcomes: Outcomes) -> Iterator[Failure]:
        """Adds to the outcomes. A batch that fails as a whole is split until the culprits are alone."""
        try:
            outcomes.update(build.outcomes(self.scalyc, cases) if cases else {})
        except BuildError as error:
            if len(cases) == 1:
                yield Failure(cases[0], build, error.gist, str(error))
                return
            parts = split(build, cases, error)
            failures = [failure for part in parts for failure in self._run(build, part, outcomes)]
            yield from failures or [Failure(cases[0], build, "only its whole batch fails", str(error))]

    def _compare(self, build: Build, cases: Sequence[Case], expected: Outcomes) -> Iterator[Failure]:
        found: Outcomes = {}
        yield from self._run(build, cases, found)
        for case in cases:
            names = [entry.name for entry in case.entries if entry.name in found]
            differences = (difference(case, build, expected[name], found[name]) for name in names)
            if first := next(filter(None, differences), None):
                yield Failure(case, build, *first)

    def failures(self, cases: Sequence[Case], builds: Sequence[Build]) -> Iterator[Failure]:
        expected: Outcomes = {}
        yield from self._run(INTERPRETER, cases, expected)
        sound = []
        for case in (case for case in cases if case.entries[0].name in expected):
            if fault := own_fault(case, expected):
                yield Failure(case, INTERPRETER, *fault)
            elif entries := tuple(entry for entry in case.entries if entry.is_compiled):
                sound.append(replace(case, entries=entries))
        for build in builds:
            yield from self._compare(build, sound, expected)
