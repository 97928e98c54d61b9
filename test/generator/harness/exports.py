"""Calls the exports of a shared library, in a child process so that a crash is only a finding."""

import ctypes
import mmap
import multiprocessing
import re
import resource
import struct
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from programs.tree import Entry
from programs.types import LARGEST_RUN_TIME_SIZE, Type
from programs.values import SIZE_NAME

from .outcome import SECONDS_FOR_A_COMMAND, BuildError, Outcome

STRUCT_CODES = {"f64": "d", "f32": "f", "bool": "B"}
STRUCT_CODES |= {"i64": "q", "i32": "i", "i16": "h", "i8": "b", "uint32": "I", "uint16": "H", "uint8": "B"}
C_SCALARS: dict[str, Any] = {
    "f64": ctypes.c_double,
    "f32": ctypes.c_float,
    "i64": ctypes.c_int64,
    "bool": ctypes.c_bool,
}
ERRORS = {
    16: "IndexError",
    17: "OverflowError",
    18: "ZeroDivisionError",
    19: "ValueError",
    20: "ShapeError",
    21: "AssertionError",
    22: "MemoryError",
    26: "RecursionError",
}
LIBC = ctypes.CDLL(None)
JUNK = b"\x7b"  # a huge number in every type, so that reading what was never written shows


class Buffer:
    """Memory that ends at a page which no one may touch, so that a vector access past its end is a crash."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._end = (size // mmap.PAGESIZE + 1) * mmap.PAGESIZE
        self._pages = mmap.mmap(-1, self._end + mmap.PAGESIZE)
        self._pages[: self._end] = JUNK * self._end
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._pages))
        LIBC.mprotect(ctypes.c_void_p(start + self._end), ctypes.c_size_t(mmap.PAGESIZE), 0)
        self.address = start + self._end - size

    def write(self, contents: bytes) -> None:
        self._pages[self._end - self.size : self._end] = contents

    def read(self) -> bytes:
        if self._pages[: self._end - self.size].strip(JUNK):
            raise BuildError("error: an export wrote before the start of a buffer")
        return self._pages[self._end - self.size : self._end]


def layout(type_: Type) -> struct.Struct:
    return struct.Struct(f"{type_.count}{STRUCT_CODES[type_.element]}")


def pointers(buffers: Sequence[Buffer]) -> ctypes.Array[ctypes.c_void_p]:
    return (ctypes.c_void_p * (len(buffers) + 1))(*(buffer.address for buffer in buffers))


def direct_arguments(entry: Entry, call: int, inputs: Sequence[Buffer], outputs: Sequence[Buffer]) -> Iterator[object]:
    """For an export with a size name, which takes its scalars by value."""
    for each, buffer in zip(entry.inputs, inputs, strict=True):
        yield ctypes.c_void_p(buffer.address) if each.type.shape else C_SCALARS[each.type.element](*each.calls[call])
        if each.name == SIZE_NAME:
            yield (ctypes.c_double * LARGEST_RUN_TIME_SIZE)()
    yield from (ctypes.c_void_p(buffer.address) for buffer in outputs)


def call_entry(library: ctypes.CDLL, entry: Entry, workspace_bytes: int) -> Outcome:
    inputs = [Buffer(layout(each.type).size) for each in entry.inputs]
    workspace = Buffer(workspace_bytes)
    outcome = Outcome()
    for call in range(entry.call_count):
        size = int(entry.inputs[0].calls[call][0]) if entry.has_size_name else 0
        layouts = [layout(result.type.with_size(size)) for result in entry.results]
        outputs = [Buffer(each.size) for each in layouts]
        given = [layout(each.type).pack(*each.calls[call]) for each in entry.inputs]
        for buffer, contents in zip(inputs, given, strict=True):
            buffer.write(contents)
        function = library[entry.name]
        if entry.has_size_name:
            status = function(*direct_arguments(entry, call, inputs, outputs))
        else:
            status = function(pointers(inputs), pointers(outputs), None, ctypes.c_void_p(workspace.address), 0)
        workspace.read()
        if [buffer.read() for buffer in inputs] != given:
            raise BuildError("error: an export wrote to its input")
        if status != 0:
            outcome.error = ERRORS.get(status & 0xFF, f"status {status}")
            break
        numbers = [n for each, buffer in zip(layouts, outputs, strict=True) for n in each.unpack(buffer.read())]
        outcome.results.append([f"{number:.17g}" if isinstance(number, float) else str(number) for number in numbers])
    return outcome


def workspace_sizes(header: str) -> dict[str, int]:
    widths = {"doubles": 8, "floats": 4, "bytes": 1}
    found = re.findall(r"#define (\w+)_SZ_W (\d+) /\* (\w+)", header)
    return {name: -(-int(count) * widths[unit] // 8) * 8 for name, count, unit in found}


def call_all(library: Path, entries: Sequence[Entry]) -> dict[str, Outcome]:
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_FOR_A_COMMAND, SECONDS_FOR_A_COMMAND))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sizes = workspace_sizes(library.with_suffix(".h").read_text())
    loaded = ctypes.CDLL(str(library))
    return {entry.name: call_entry(loaded, entry, sizes.get(entry.name, 0)) for entry in entries}


def call_exports(library: Path, entries: Sequence[Entry]) -> dict[str, Outcome]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return child.submit(call_all, library, entries).result()
        except BrokenProcessPool:
            raise BuildError("error: an export crashed or never ended") from None
        except OSError as problem:
            raise BuildError(f"error: the library does not load: {problem}") from None
