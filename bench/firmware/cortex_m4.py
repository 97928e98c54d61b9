"""Links a contestant for the Cortex-M4F, and runs it under QEMU."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from measure import Failure, run

HERE = Path(__file__).resolve().parent
BOARD = HERE.parents[1] / "docs/examples/firmware"
GCC = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"]
LINK = ["-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections,-z,noexecstack"]

Rows: TypeAlias = NDArray[np.float32]  # one for each point


@dataclass(frozen=True)
class Contestant:
    """An object that defines the pointer entry `oracle`."""

    name: str
    object_file: Path
    work: int  # floats
    places: Sequence[int]  # of its results, in the dense matrix by rows


@dataclass(frozen=True)
class Costs:
    flash: int
    instructions: float
    memory: int  # stack plus workspace


def compile_c(source: str, object_file: Path, *flags: str) -> Path:
    path = object_file.with_suffix(".c")
    path.write_text(source)
    run(*GCC, "-fno-math-errno", "-ffunction-sections", "-fdata-sections", *flags, "-c", path, "-o", object_file)
    return object_file


def flash_bytes(binary: Path) -> int:
    text, data = run("arm-none-eabi-size", binary).stdout.splitlines()[1].split()[:2]
    return int(text) + int(data)


def linked_flash_bytes(object_file: Path) -> int:
    """With all that it needs of newlib and libgcc, and nothing else."""
    image = object_file.with_suffix(".alone.elf")
    run(*GCC, *LINK, "-Wl,--entry=oracle", object_file, "-lm", "-o", image)
    if doubles := re.findall(r"__aeabi_d\w+", run("arm-none-eabi-nm", image).stdout):
        raise Failure(f"{object_file.name} is not float throughout: it needs {doubles[0]}")
    return flash_bytes(image)


def execute(contestant: Contestant, points: Rows, first_input: int) -> tuple[Costs, Rows]:
    folder, image = contestant.object_file.parent, contestant.object_file.with_suffix(".elf")
    rows = ", ".join("{" + ", ".join(float(x).hex() for x in point) + "}" for point in points)
    (folder / "case.h").write_text(
        f"enum {{ FIRST_INPUT = {first_input}, RESULTS = {len(contestant.places)}, WORK = {contestant.work} }};\n"
        f"static const float points[][{points.shape[1]}] = {{{rows}}};\n"
    )
    parts = [HERE / "harness.c", BOARD / "board.c", contestant.object_file]
    run(*GCC, *LINK, "-I", folder, "-I", BOARD, "-T", BOARD / "board.ld", *parts, "-lm", "-o", image)
    quiet = [word for device in ("-display", "-monitor", "-serial", "-nic") for word in (device, "none")]
    log = folder / "console.txt"
    console = ["-chardev", f"file,id=log,path={log}", "-semihosting-config", "enable=on,chardev=log"]
    run("qemu-system-arm", "-M", "mps2-an386", "-icount", "shift=10", *quiet, *console, "-kernel", image)
    printed = np.loadtxt(log, dtype=np.int32, ndmin=2)
    memory = int(printed[:, 1].max()) + 4 * contestant.work
    costs = Costs(linked_flash_bytes(contestant.object_file), float(printed[:, 0].mean()), memory)
    return costs, printed[:, 2:].view(np.float32)
