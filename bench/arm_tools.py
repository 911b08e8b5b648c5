"""What the ARM commands share: running tools, building Linnet, and Markdown tables."""

import shlex
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class BenchError(Exception):
    """A failure whose message is all that the user needs."""


def output_of(*command: str | Path, stdin: str = "") -> str:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode < 0:
        raise BenchError(f"{shlex.join(map(str, command))}: {signal.strsignal(-done.returncode)}")
    if done.returncode:
        raise BenchError(done.stderr.strip() or f"{command[0]} exited with {done.returncode}")
    return done.stdout


def need_packages(*packages: str) -> None:
    _run_aloud(ROOT / "scripts/need-packages.sh", *packages)


def build(target: str) -> Path:
    """Brings a cross build up to date, and returns its folder."""
    _run_aloud("make", "-C", ROOT, f"TARGET={target}")
    return ROOT / "build" / target


def _run_aloud(*command: str | Path) -> None:
    """Progress goes to stderr, so that stdout holds only the tables."""
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise BenchError(f"{shlex.join(map(str, command))} failed")


def table(words: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The columns titled by `words` come first and are aligned left."""
    lines = ["| " + " | ".join(cells) + " |" for cells in [[*words, *numbers], *rows]]
    lines.insert(1, "|" + "---|" * len(words) + "--:|" * len(numbers))
    return "\n".join(lines) + "\n"
