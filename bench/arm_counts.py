#!/usr/bin/env python3
"""Counts Linnet's instructions per inference on ARM CPUs under QEMU, and prints them beside the best peer's.

These are emulated counts, not times on a board. Exits 1 if any model could not be counted.
"""

import argparse
import json
import sys
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arm_peers import VERSIONS, record_of
from arm_report import Count, counts_table, profile_table
from arm_tools import BenchError, build, need_packages
from elf_functions import Functions
from qemu_counter import Emulator

CPU_BITS = {"arm1176": 32, "cortex-a7": 32, "cortex-a53": 64, "cortex-a72": 64, "cortex-a76": 64, "max": 64}
TARGETS = {32: "armv6", 64: "aarch64"}
QEMUS = {32: "qemu-arm", 64: "qemu-aarch64"}

# Printing its times costs `linnet bench` a varying number of instructions. Small models get more runs to dilute that.
MACS_TO_COUNT, FEWEST_RUNS, MOST_RUNS = 200_000_000, 2, 500


@dataclass(frozen=True)
class Board:
    """One program on one emulated CPU."""

    emulator: Emulator
    cpu: str
    program: Path
    backend: str

    def count(self, name: str, model: Path) -> Count:
        """Two commands differ only in their warm-up runs, which `linnet bench` keeps no statistics of."""
        command: list[str | Path] = [self.program.resolve(), "bench", model.resolve(), "--backend", self.backend]
        command += ["--json", "--random", "1", "--iterations", "1", "--warmup"]
        printed, short = self.emulator.run(self.cpu, [*command, "1"])
        facts = json.loads(printed)
        runs = min(max(MACS_TO_COUNT // max(facts["macs"], 1), FEWEST_RUNS), MOST_RUNS)
        _, long = self.emulator.run(self.cpu, [*command, str(1 + runs)])
        blocks = {offset: (long[offset] - short[offset]) / runs for offset in long.keys() | short.keys()}
        return Count(name, record_of(model), self.cpu, facts["backend"], facts["macs"], blocks)


def report(board: Board, models: Sequence[tuple[str, Path]], profile: bool) -> list[Count]:
    """Prints one CPU's section, and returns the counts that succeeded."""
    functions = Functions(board.program) if profile else None
    counts, failures = [], []
    for name, model in models:
        try:
            counts.append(board.count(name, model))
        except BenchError as error:
            failures.append(f"- {name}: {textwrap.shorten(str(error), 600)}")
    print(f"### {board.cpu}" + (f" ({counts[0].backend} backend)" if counts else ""), end="\n\n")
    if counts:
        print(counts_table(counts))
    if failures:
        print(*failures, "", sep="\n")
    if functions:
        for count in counts:
            print(profile_table(count, functions))
    sys.stdout.flush()
    return counts


def named_models(paths: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """A file called model.tflite goes by its folder's name."""
    for path in paths:
        for file in sorted(path.rglob("*.tflite")) if path.is_dir() else [path]:
            yield file.absolute().parent.name if file.stem == "model" else file.stem, file


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no file or folder {text}")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=_existing, help="model files, or folders to search for .tflite ones")
    parser.add_argument("--cpus", nargs="+", default=list(CPU_BITS), choices=list(CPU_BITS), help="default: all")
    parser.add_argument("--backend", default="auto", help="Linnet's backend (default: auto)")
    for bits, target in TARGETS.items():
        text = f"the program for {bits}-bit CPUs (default: make TARGET={target})"
        parser.add_argument(f"--linnet{bits}", type=_existing, metavar="PROGRAM", help=text)
    parser.add_argument("--profile", action="store_true", help="list each count by function")
    return parser


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    models = list(named_models(options.models))
    if not models:
        parser.error("found no .tflite model")

    need_packages("qemu-user", "gcc", "libc6-dev")
    with tempfile.TemporaryDirectory() as scratch:
        widths = sorted({CPU_BITS[cpu] for cpu in options.cpus})
        emulators = {bits: Emulator(QEMUS[bits], Path(scratch)) for bits in widths}
        programs = {bits: getattr(options, f"linnet{bits}") or build(TARGETS[bits]) / "linnet" for bits in widths}
        print("Instructions per inference on one thread, counted under QEMU. They are not times on a board.\n")
        counts = []
        for cpu in options.cpus:
            board = Board(emulators[CPU_BITS[cpu]], cpu, programs[CPU_BITS[cpu]], options.backend)
            counts += report(board, models, options.profile)
    if any(count.peer for count in counts):
        print("Peers, as recorded:", "; ".join(f"{peer} {version}" for peer, version in VERSIONS.items()) + ".")
    return int(len(counts) < len(models) * len(options.cpus))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as failure:
        sys.exit(f"arm_counts.py: {failure}")
