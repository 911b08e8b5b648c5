#!/usr/bin/env python3
"""Estimates with llvm-mca how near the 64-bit GEMM loops come to the multiply units' peak.

These are a scheduling model's estimates, not times on a board. Exits 1 if a kernel's loops could not be found.
"""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from a64_loops import Instruction, assembly, innermost_loops
from arm_tools import BenchError, build, need_packages, output_of, table

# The CPU model, the source file under src/, and the function that holds the loops.
KERNELS = [
    ("cortex-a53", "kernels/neon/f32.c", "gemm_tiles"),
    ("cortex-a53", "kernels/neon/gemm_q8.c", "gemm_tiles"),
    ("neoverse-n1", "kernels/neon/f32.c", "gemm_tiles"),
    ("neoverse-n1", "kernels/neondot/gemm_q8.c", "gemm_tiles"),
]

# A loop's arithmetic, with the MACs for each lane of the result. `sadalp` only gathers products.
MACS_PER_LANE = {"fmla": 1, "sdot": 4, "smull": 1, "smull2": 1, "smlal": 1, "smlal2": 1, "smlsl": 1, "smlsl2": 1}
MACS_PER_LANE |= {"sadalp": 0}

OBJECTS = "src/CMakeFiles/linnet_objects.dir"
TURNS = 1000  # enough that filling the pipeline hardly shows


def macs_of(line: Instruction) -> int | None:
    """None unless the instruction is part of the vector arithmetic."""
    lanes = re.match(r"v\d+\.(\d+)", line.operands)
    return int(lanes[1]) * MACS_PER_LANE[line.mnemonic] if lanes and line.mnemonic in MACS_PER_LANE else None


def simulate(cpu: str, code: Sequence[Instruction], turns: int) -> dict[str, float]:
    flags = ["-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={turns}", "-json"]
    printed = output_of("llvm-mca-19", *flags, stdin=assembly(code))
    summary: dict[str, float] = json.loads(printed)["CodeRegions"][0]["SummaryView"]
    return summary


def fewest_cycles(cpu: str, code: Sequence[Instruction]) -> float:
    """The reciprocal throughput: what the units would need if no instruction waited for another."""
    return simulate(cpu, code, 1)["BlockRThroughput"]


@dataclass(frozen=True)
class Estimate:
    """One turn of a loop."""

    code: Sequence[Instruction]
    macs: int
    cycles: float
    arithmetic_cycles: float
    multiply_cycles: float

    def cells(self) -> list[str]:
        counts = [str(len(self.code)), str(self.macs), f"{self.cycles:.1f}", f"{self.macs / self.cycles:.2f}"]
        share = f"{self.arithmetic_cycles / self.cycles:.1%}"
        gathers = any(macs_of(line) == 0 for line in self.code)
        multiplies = f"{self.multiply_cycles / self.cycles:.1%}" if gathers else "-"
        return [*counts, f"{self.macs / self.arithmetic_cycles:.2f}", share, multiplies]


def estimate(cpu: str, loop: Sequence[Instruction]) -> Estimate:
    return Estimate(
        code=loop,
        macs=sum(macs_of(line) or 0 for line in loop),
        cycles=simulate(cpu, loop, TURNS)["TotalCycles"] / TURNS,
        arithmetic_cycles=fewest_cycles(cpu, [line for line in loop if macs_of(line) is not None]),
        multiply_cycles=fewest_cycles(cpu, [line for line in loop if macs_of(line)]),
    )


def estimates(cpu: str, file: Path, function: str) -> list[Estimate]:
    """The main loop comes first. It has the most MACs, and is the slowest if several have as many."""
    if not file.is_file():
        raise BenchError(f"there is no {file}")
    loops = [loop for loop in innermost_loops(file, function) if any(map(macs_of, loop))]
    if not loops:
        raise BenchError(f"{function} in {file} has no innermost loop that multiplies")
    return sorted((estimate(cpu, loop) for loop in loops), key=lambda found: (-found.macs, -found.cycles))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, metavar="FOLDER", help="an AArch64 build (default: make TARGET=aarch64)")
    parser.add_argument("--all", action="store_true", help="list every multiply loop, not only the main ones")
    parser.add_argument("--assembly", action="store_true", help="print the listed loops, ready for llvm-mca")
    return parser


def main() -> int:
    options = _parser().parse_args()
    need_packages("llvm-19")
    objects = (options.build or build("aarch64")) / OBJECTS
    rows, listings, failures = [], [], []
    for cpu, source, function in KERNELS:
        try:
            loops = estimates(cpu, objects / f"{source}.o", function)
        except BenchError as error:
            failures.append(f"- {source} on {cpu}: {error}")
            continue
        for loop in loops if options.all else loops[:1]:
            title = "main" if loop is loops[0] else f"at {loop.code[0].address:#x}"
            rows.append([cpu, source, title, *loop.cells()])
            listings.append(f"{source} on {cpu}, {title}:\n\n```\n{assembly(loop.code)}```\n")

    print("llvm-mca 19's estimates for one turn of each loop. They are not times on a board.\n")
    titles = ["Instructions", "MACs", "Cycles", "MACs a cycle", "Peak", "Share of peak", "Multiplies alone"]
    print(table(["CPU", "Kernel", "Loop"], titles, rows), *(listings if options.assembly else []), *failures, sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as failure:
        sys.exit(f"arm_loops.py: {failure}")
