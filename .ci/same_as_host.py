"""Checks that the corpus's integer models give the same bytes from another linnet as from build/release/linnet.

same_as_host.py CORPUS 'qemu-arm -cpu arm1176 build/armv6/linnet' PATTERN...
"""

import shlex
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from integer_models import compare


def outputs(linnet: str, folder: Path, inputs: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as case:
        command = [*shlex.split(linnet), "run", str(folder / "model.tflite"), "-i", str(inputs), "-o", case]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"FAIL {shlex.join(command)}: exit {done.returncode}: {done.stderr}")
        return {file.name: file.read_bytes() for file in Path(case).glob("out_*")}


def departures(linnet: str, folder: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as inputs, zipfile.ZipFile(folder / "io.npz") as recorded:
        recorded.extractall(inputs, [name for name in recorded.namelist() if name.startswith("in_")])
        want, got = (outputs(command, folder, Path(inputs)) for command in ("build/release/linnet", linnet))
        names = [name for name in recorded.namelist() if name.startswith("out_")]
    return [name for name in names if want[name] != got.get(name)]


if __name__ == "__main__":
    sys.exit(compare(sys.argv[1], sys.argv[3:], lambda folder, _: departures(sys.argv[2], folder)))
