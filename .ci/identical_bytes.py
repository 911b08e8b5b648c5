"""Checks that the corpus's integer models give the same bytes on every backend, on one and two threads.

identical_bytes.py CORPUS PATTERN...
"""

import itertools
import sys
from pathlib import Path

import numpy as np

from integer_models import compare
from linnet_ctypes import Model, Session, available_backends


def departures(folder: Path, call_count: int) -> list[str]:
    """The backends and thread counts whose outputs are not those of the first."""
    model, recorded = Model((folder / "model.tflite").read_bytes()), np.load(folder / "io.npz")
    calls = [[recorded[f"in_{call}_{index}"] for index in range(len(model.inputs))] for call in range(call_count)]
    results = {}
    for backend, threads in itertools.product(available_backends(), (1, 2)):
        session = Session(model, backend, threads)
        results[f"{backend}/{threads}"] = [output.tobytes() for inputs in calls for output in session.run(inputs)]
    first = next(iter(results.values()))
    return [label for label, result in results.items() if result != first]


if __name__ == "__main__":
    sys.exit(compare(sys.argv[1], sys.argv[2:], departures))
