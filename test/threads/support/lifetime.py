"""Loads a library, forks, unloads it and forks again. Prints how many threads the process has at each step."""

import _ctypes
import ctypes
import os


def threads() -> int:
    return len(os.listdir("/proc/self/task"))


def call(library: ctypes.CDLL) -> None:
    count, total = 1000, ctypes.c_double()
    x, index = (ctypes.c_double * count)(*range(count)), (ctypes.c_int64 * count)(*range(count))
    assert library.gather(ctypes.c_int64(count), x, index, ctypes.byref(total)) == 0
    assert total.value == sum(range(count))


def threads_in_child(library: ctypes.CDLL | None) -> int:
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if library:
        call(library)
    os._exit(threads())


library = ctypes.CDLL("./model.so")
counts = [threads()]
call(library)
counts += [threads(), threads_in_child(library)]
_ctypes.dlclose(library._handle)
while threads() > 1:  # a joined thread stays listed for a moment
    os.sched_yield()
print(*counts, threads_in_child(None))
