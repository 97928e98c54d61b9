"""usage: can_fail.py SCALYC

Shows that the generator finds a fault and shrinks it, by giving it compilers that are wrong on purpose.
"""

import platform
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCALYC = str(Path(sys.argv.pop(1)).resolve())
HAS_FMA = platform.machine() != "x86_64" or " fma " in Path("/proc/cpuinfo").read_text()
DERIVATIVES = ("--derivatives", "--count=5", "--builds=0")


class CanFail(unittest.TestCase):
    def findings(self, scalyc: str, *options: str) -> str:
        command = [sys.executable, "-B", str(Path(__file__).parent), scalyc, *options, "--backends=llvm"]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (1, ""), done.stdout)
        return done.stdout

    def findings_after_edit(self, script: str, when: str, *options: str) -> str:
        """With a compiler that first runs sed on the model, if its arguments match a shell pattern."""
        with tempfile.TemporaryDirectory() as folder:
            wrong = Path(folder, "scalyc")
            edit = f'case "$*" in {when}) sed -i -E {shlex.quote(script)} model.apsi;; esac'
            wrong.write_text(f'#!/bin/sh\n{edit}\nexec {shlex.quote(SCALYC)} "$@"\n')
            wrong.chmod(0o755)
            return self.findings(str(wrong), "--shrink-runs=0", *options)

    @unittest.skipUnless(HAS_FMA, "this processor cannot contract")
    def test_contraction_is_found_and_shrunk(self) -> None:
        found = self.findings(SCALYC, "--count=30", "--options=--fma --cpu native -O2")
        self.assertIn("the results differ", found)
        shrunk = re.search(r"^(export )?fn run_.*?^    return", found, re.MULTILINE | re.DOTALL)
        self.assertLessEqual(len(shrunk[0].splitlines()), 8, found)

    def test_another_error_is_found(self) -> None:
        found = self.findings_after_edit(r"s/^    return /    assert false\n&/", "*--cpu*", "--count=3")
        self.assertIn("it gives AssertionError after 0 lines, but the interpreter gives", found)

    def test_a_wrong_forward_derivative_is_found(self) -> None:
        found = self.findings_after_edit(r"s/jvp\(f_/1.000001 * &/", "*", *DERIVATIVES)
        self.assertIn("the derivatives disagree", found)

    def test_a_fault_of_every_mode_is_found_by_differences(self) -> None:
        steeper = r"s/^(fn f_[0-9]+\()x(.*:)$/\1given\2\n    let x = given + 0.5 * (given - stop_gradient(given))/"
        self.assertRegex(self.findings_after_edit(steeper, "*", *DERIVATIVES), "in call 0, .* differences gives")

    def test_a_rejected_program_is_found(self) -> None:
        found = self.findings_after_edit(r"s/^fn run_2\(/fn run_2((/", "*", "--count=4")
        self.assertEqual(re.findall(r"^FAILED seed (\d+): (\w+)", found, re.MULTILINE), [("2", "SyntaxError")])


unittest.main()
