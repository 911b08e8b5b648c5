"""The peers' recorded instruction counts, from arm_peers.json."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Record:
    """What is known of one model file."""

    file: str
    sha256: str
    groups: list[str]  # the geometric means that it counts in
    millions: dict[str, dict[str, float]]  # of instructions per inference, by CPU and peer

    def best(self, cpu: str) -> tuple[str, float] | None:
        """The peer with the fewest instructions, and their number."""
        counts = [(peer, millions * 1e6) for peer, millions in self.millions.get(cpu, {}).items()]
        return min(counts, key=lambda count: count[1], default=None)


_DATA = json.loads(Path(__file__).with_suffix(".json").read_text())
VERSIONS: dict[str, str] = _DATA["versions"]
RECORDS = [Record(**model) for model in _DATA["models"]]


def record_of(model: Path) -> Record | None:
    digest = hashlib.sha256(model.read_bytes()).hexdigest()
    return next((record for record in RECORDS if record.sha256 == digest), None)
