"""Instruction counts as Markdown. A ratio is the best peer's count over Linnet's, so above 1 Linnet needs fewer."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arm_peers import RECORDS, Record
from arm_tools import table
from elf_functions import Functions

LEAST_LISTED_SHARE = 0.001


@dataclass(frozen=True)
class Count:
    """One model on one CPU."""

    name: str
    record: Record | None
    cpu: str
    backend: str
    macs: int
    blocks: dict[int, float]  # instructions per inference, by offset in the program's code

    @property
    def instructions(self) -> float:
        return sum(self.blocks.values())

    @property
    def per_mac(self) -> float | None:
        return self.instructions / self.macs if self.macs else None

    @property
    def peer(self) -> tuple[str, float] | None:
        return self.record.best(self.cpu) if self.record else None

    @property
    def ratio(self) -> float | None:
        return self.peer[1] / self.instructions if self.peer else None


def counts_table(counts: Sequence[Count]) -> str:
    titles = ["MACs", "Instructions", "Per MAC"]
    if any(count.peer for count in counts):
        titles += ["Best peer", "Its instructions", "Ratio"]
    rows = [*map(_model_row, counts), *_mean_rows(counts)]
    return table(["Model"], titles, [row[: 1 + len(titles)] for row in rows])


def _model_row(count: Count) -> list[str]:
    row = [count.name, f"{count.macs:,}", f"{count.instructions:,.0f}"]
    row.append(f"{count.per_mac:.3f}" if count.per_mac else "-")
    return row + ([count.peer[0], f"{count.peer[1]:,.0f}", f"{count.ratio:.2f}x"] if count.peer else ["-"] * 3)


def _mean_rows(counts: Sequence[Count]) -> Iterator[list[str]]:
    recorded = {count.record.sha256: count for count in counts if count.record}  # copies of a file count once
    for group in dict.fromkeys(group for record in RECORDS for group in record.groups):
        wanted = [record.sha256 for record in RECORDS if group in record.groups]
        members = [recorded[digest] for digest in wanted if digest in recorded]
        if members:
            title = f"**Geometric mean, {group}** ({len(members)} of {len(wanted)})"
            per_mac = _mean_cell([count.per_mac for count in members], "{:.3f}")
            yield [title, "", "", per_mac, "", "", _mean_cell([count.ratio for count in members], "{:.2f}x")]


def _mean_cell(values: Sequence[float | None], form: str) -> str:
    return f"**{form.format(statistics.geometric_mean(filter(None, values)))}**" if all(values) else "-"


def profile_table(count: Count, functions: Functions) -> str:
    totals: dict[str, float] = defaultdict(float)
    for offset, instructions in count.blocks.items():
        totals[functions.title_at(offset)] += instructions
    whole = count.instructions
    ranked = sorted(totals.items(), key=lambda item: -item[1])
    listed = [(title, part) for title, part in ranked if part >= LEAST_LISTED_SHARE * whole]
    rest = ("all others", whole - sum(part for _, part in listed))
    rows = [[title, f"{round(part):,}", f"{part / whole:.1%}"] for title, part in [*listed, rest]]
    return table([f"Function in {count.name}"], ["Instructions", "Share"], rows)
