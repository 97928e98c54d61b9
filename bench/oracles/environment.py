"""The virtual environment that holds the peers."""

import os
import subprocess
import sys
from pathlib import Path

from builds import CACHE, Failure, run

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
VENV = CACHE / "venv"


def recent_python() -> str:
    """Scaly needs 3.12, which is often installed beside an older default."""
    from_pyenv = map(str, sorted(Path.home().glob(".pyenv/versions/3.*/bin/python")))
    for python in (sys.executable, "python3.12", "python3.13", "python3.14", *from_pyenv):
        try:
            subprocess.run(
                [python, "-c", "import sys; assert sys.version_info >= (3, 12)"], capture_output=True, check=True
            )
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    raise Failure("Scaly needs Python 3.12 or later. Install one, and run this script with it or put it on the PATH")


def enter() -> None:
    """Starts the script again inside the environment, unless it is there already. Installs the peers if need be."""
    if Path(sys.prefix).resolve() == VENV.resolve():
        return
    installed, python = VENV / REQUIREMENTS.name, VENV / "bin/python"
    if not (python.exists() and installed.exists() and installed.read_text() == REQUIREMENTS.read_text()):
        print(f"Installing the peers in {VENV}", file=sys.stderr)
        run("making a virtual environment", recent_python(), "-m", "venv", "--clear", VENV)
        run("installing the peers", python, "-m", "pip", "install", "--requirement", REQUIREMENTS)
        installed.write_text(REQUIREMENTS.read_text())
    os.execv(python, [str(python), *sys.argv])
