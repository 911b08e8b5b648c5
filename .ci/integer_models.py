"""Runs a comparison of bytes over the corpus's integer models."""

import fnmatch
import json
from collections.abc import Callable, Sequence
from pathlib import Path

INTEGER_KINDS = ("int8", "u8", "int16x8", "int4")


def compare(corpus: str, patterns: Sequence[str], departures: Callable[[Path, int], list[str]]) -> int:
    """`departures` takes a model's folder and its number of calls, and names what differs. Returns an exit status."""
    passed = failed = 0
    for entry in json.loads(Path(corpus, "tflite/manifest.json").read_text()):
        name = f"tflite/{entry['name']}"
        if entry["kind"] in INTEGER_KINDS and any(fnmatch.fnmatch(name, pattern) for pattern in patterns):
            others = departures(Path(corpus, name), entry["calls"])
            print(f"FAIL {name}: other bytes in {', '.join(others)}" if others else f"same {name}", flush=True)
            passed, failed = passed + (not others), failed + bool(others)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1
