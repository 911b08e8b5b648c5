"""Finds the innermost loops of a function in an AArch64 object file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arm_tools import BenchError, output_of

_FUNCTION = re.compile(r"^[0-9a-f]+ <(.+)>:$", re.MULTILINE)
_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\s+(\S+)[ \t]*(.*?)[ \t]*(?://.*)?$", re.MULTILINE)
_ADDRESS = re.compile(r"0x([0-9a-f]+) <.*>")
_BRANCH = re.compile(r"b|b\.\w+|[ct]bn?z")
_LEAVES = {"b", "br", "bl", "blr", "ret"}


@dataclass(frozen=True)
class Instruction:
    address: int
    mnemonic: str
    operands: str

    @property
    def target(self) -> int | None:
        """Where a direct branch goes."""
        address = _ADDRESS.search(self.operands)
        return int(address[1], 16) if address and _BRANCH.fullmatch(self.mnemonic) else None


def assembly(code: Sequence[Instruction]) -> str:
    """Text that assembles again. Every address becomes the one label."""
    return "top:\n" + "".join(f"    {line.mnemonic} {_ADDRESS.sub('top', line.operands)}\n" for line in code)


def innermost_loops(file: Path, function: str) -> list[list[Instruction]]:
    """Includes the compiler's clones of the function, such as `function.constprop.0`."""
    _, *parts = _FUNCTION.split(output_of("llvm-objdump-19", "--disassemble", "--no-show-raw-insn", file))
    bodies = [body for name, body in zip(parts[::2], parts[1::2], strict=True) if name.split(".")[0] == function]
    if not bodies:
        raise BenchError(f"{file} has no function {function}; was it inlined or renamed?")
    return [loop for body in bodies for loop in _loops(_parse(body))]


def _parse(body: str) -> list[Instruction]:
    return [Instruction(int(address, 16), *rest) for address, *rest in _INSTRUCTION.findall(body)]


def _loops(code: list[Instruction]) -> Iterator[list[Instruction]]:
    """A loop is code that can run straight down to a branch back to its start, and that holds no other loop."""
    index_at = {line.address: index for index, line in enumerate(code)}
    earliest_start = 0
    for end, line in enumerate(code):
        start = None if line.target is None else index_at.get(line.target)
        if start is not None and earliest_start <= start <= end:
            yield code[start : end + 1]
            earliest_start = start + 1
        if line.mnemonic in _LEAVES:
            earliest_start = end + 1
