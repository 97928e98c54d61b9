"""Results as Markdown tables and as a chart."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from statistics import geometric_mean


@dataclass(frozen=True)
class Timing:
    form: str
    us: float
    compile_seconds: float
    object_bytes: int
    nonzeros: int


@dataclass
class Result:
    group: str
    problem: str
    size: int
    oracle: str
    timings: dict[str, list[Timing]] = field(default_factory=dict)  # by our build or by peer, fastest form first
    errors: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.problem}:{self.size} {self.oracle}"

    def figure(self, who: str, what: str = "us") -> float:
        """Of the fastest form; nan if there is none, which then spoils every ratio and mean that needs it."""
        return float(getattr(self.timings[who][0], what)) if who in self.timings else math.nan

    def ratio(self, top: str, bottom: str, what: str = "us") -> float:
        return self.figure(top, what) / self.figure(bottom, what)


def mean(values: Sequence[float]) -> float:
    return math.nan if any(map(math.isnan, values)) else geometric_mean(values)


def number(value: float, places: int = 2, unit: str = "") -> str:
    return "failed" if math.isnan(value) else f"{value:.{places}f}{unit}"


def line(cells: Sequence[str], headings: Sequence[str]) -> str:
    """Padded, so that it reads well in a terminal too."""
    rest = (cell.rjust(max(len(heading), 7)) for cell, heading in zip(cells[1:], headings[1:], strict=True))
    return f"| {cells[0]:<22} | {' | '.join(rest)} |"


def head(headings: Sequence[str]) -> str:
    rule = ["-" * 22, *("-" * max(len(heading) - 1, 6) + ":" for heading in headings[1:])]
    return f"{line(headings, headings)}\n{line(rule, headings)}"


@dataclass(frozen=True)
class Report:
    builds: Sequence[str]  # ours; the first is the one that a row's ratios and costs describe
    peers: Sequence[str]

    @property
    def headings(self) -> list[str]:
        times = (f"{who} µs" for who in (*self.builds, *self.peers))
        ratios, sizes = (f"vs {peer}" for peer in self.peers), (f"{who} kB" for who in ("Our", *self.peers))
        return ["Oracle", "Nonzeros", *times, *ratios, "Build s", *sizes]

    def row(self, result: Result) -> str:
        ours = self.builds[0]
        cells = [
            result.label,
            number(result.figure(ours, "nonzeros"), 0),
            *(number(result.figure(who)) for who in (*self.builds, *self.peers)),
            *(number(result.ratio(peer, ours), 2, "x") for peer in self.peers),
            number(result.figure(ours, "compile_seconds")),
            *(number(result.figure(who, "object_bytes") / 1000, 0) for who in (ours, *self.peers)),
        ]
        return line(cells, self.headings)

    def summary(self, results: Sequence[Result]) -> str:
        """For each group of problems and each build: geometric means, and the worst case against each peer."""
        columns = (f"{kind} vs {peer}" for peer in self.peers for kind in ("Mean", "Least"))
        headings = ["Problems, build", *columns, f"Time over {self.builds[0]}'s", f"Size over {self.peers[0]}'s"]
        lines = [head(headings)]
        for group in dict.fromkeys(result.group for result in results):
            members = [result for result in results if result.group == group]
            for build in self.builds:
                figures = []
                for peer in self.peers:
                    ratios = [result.ratio(peer, build) for result in members]
                    figures += [mean(ratios), math.nan if math.isnan(mean(ratios)) else min(ratios)]
                figures.append(mean([result.ratio(build, self.builds[0]) for result in members]))
                figures.append(mean([result.ratio(build, self.peers[0], "object_bytes") for result in members]))
                lines.append(line([f"{group}, {build}", *(number(x, 2, "x") for x in figures)], headings))
        return "\n".join(lines)

    def markdown(self, results: Sequence[Result]) -> str:
        return "\n".join([head(self.headings), *map(self.row, results), "", self.summary(results), ""])

    def chart(self, results: Sequence[Result]) -> str:
        return "\n".join(self._svg(results)) + "\n"

    def _svg(self, results: Sequence[Result]) -> Iterator[str]:
        """A bar for each oracle and peer, from a ratio of 1 on a logarithmic axis."""
        width, left, right, top, bar, margin = 760, 200, 700, 56, 10, 30
        pitch, colours = bar * len(self.peers) + 8, ("#0072b2", "#e69f00", "#009e73")
        ratios = [[result.ratio(peer, self.builds[0]) for peer in self.peers] for result in results]
        powers = [math.log2(x) for row in ratios for x in row if not math.isnan(x)]
        low, high = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
        bottom = top + pitch * len(results)
        height = bottom + margin

        def x_of(ratio: float) -> float:
            return round(left + (right - left) * (math.log2(ratio) - low) / (high - low), 1)

        def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
            return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}">{escape(words)}</text>'

        def box(x: float, y: float, length: float, depth: float, colour: str) -> str:
            return f'<rect x="{x:g}" y="{y:g}" width="{length:g}" height="{depth:g}" fill="{colour}"/>'

        yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif">'
        yield box(0, 0, width, height, "white")
        yield text(left, 20, "A peer's best time over scalyc's (longer is better for scalyc)", size=14)
        for k, peer in enumerate(self.peers):
            yield box(left + 100 * k, 32, bar, bar, colours[k]) + text(left + 100 * k + 15, 41, peer)
        for tick in (2.0**power for power in range(low, high + 1)):
            yield box(x_of(tick), top, 1, bottom - top, "black" if tick == 1 else "#ddd")
            yield text(x_of(tick), bottom + 16, f"{tick:g}x", "middle")
        for i, (result, row) in enumerate(zip(results, ratios, strict=True)):
            yield text(left - 10, top + pitch * (i + 0.5) + 4, result.label, "end")
            for k, ratio in enumerate(row):
                y, (start, end) = (
                    top + pitch * i + 4 + bar * k,
                    sorted([x_of(1), x_of(1 if math.isnan(ratio) else ratio)]),
                )
                yield box(start, y, end - start, bar - 1, colours[k]) + text(end + 4, y + 8, number(ratio, 1), size=10)
        yield "</svg>"
