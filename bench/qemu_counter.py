"""Counts the instructions that a program executes under QEMU, with the plugin in qemu_counter.c."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from arm_tools import BenchError, output_of

_ADVICE = "Counting needs QEMU 7.2 to 8.2 built with --enable-plugins, such as Debian 12's qemu-user."


class Emulator:
    """One QEMU program with the plugin, which is built in the folder `scratch`."""

    def __init__(self, qemu: str, scratch: Path) -> None:
        if "-plugin" not in output_of(qemu, "-h"):
            raise BenchError(f"this {qemu} was built without plugin support. {_ADVICE}")
        self._qemu, self._scratch, self._plugin = qemu, scratch, scratch / "qemu_counter.so"
        if not self._plugin.exists():
            output_of("gcc", "-O2", "-shared", "-fPIC", Path(__file__).with_suffix(".c"), "-o", self._plugin)

    def run(self, cpu: str, command: Sequence[str | Path]) -> tuple[str, Counter[int]]:
        """The program's output, and the instructions executed in each block, by its offset in the program's code."""
        with tempfile.NamedTemporaryFile("r", dir=self._scratch) as blocks:
            try:
                printed = output_of(self._qemu, "-cpu", cpu, "-plugin", f"{self._plugin},out={blocks.name}", *command)
            except BenchError as error:
                if "Could not load plugin" in str(error):
                    raise BenchError(f"{error}\n{_ADVICE}") from error
                raise
            code_start = int(blocks.readline())
            counts: Counter[int] = Counter()
            for line in blocks:
                address, length, runs = map(int, line.split())
                counts[address - code_start] += length * runs
        return printed, counts
