"""What a build of a program gave, or why it gave nothing."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

MODEL = "model.apsi"
# Of processor time, since a busy machine is slow without anything being wrong.
SECONDS_FOR_A_COMMAND = 120


@dataclass
class Outcome:
    """Of calling one entry until an error, if any."""

    results: list[list[str]] = field(default_factory=list)  # the numbers of each call, with every digit
    error: str = ""  # its kind


class BuildError(Exception):
    """A tool refused a program or crashed, or the program's code did."""

    @property
    def lines(self) -> list[int]:
        """Those of the model that it names."""
        return [int(line) for line in re.findall(rf"^{re.escape(MODEL)}:(\d+):", str(self), re.MULTILINE)]

    @property
    def gist(self) -> str:
        """What stays the same while the program shrinks."""
        line = next((line for line in str(self).splitlines() if "error" in line), str(self))
        return re.sub(r"'[^']*'|‘[^’]*’|\S*\d\S*", "_", line.partition("error")[2] or line)[:140].strip(": ")


def run(command: Sequence[str], folder: Path, statuses: Sequence[int] = (0,)) -> str:
    """Gives standard output and error together."""
    limited = ["prlimit", f"--cpu={SECONDS_FOR_A_COMMAND}", "--core=0", *command]
    done = subprocess.run(limited, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode < 0:
        raise BuildError(f"{Path(command[0]).name} was killed by signal {-done.returncode}\n{done.stdout[-1000:]}")
    if done.returncode not in statuses:
        raise BuildError(done.stdout)
    return done.stdout
