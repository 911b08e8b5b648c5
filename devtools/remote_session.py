"""Sessions in another build of the library, such as an ARM one under QEMU, so that the same tests can judge it.

LINNET_SERVERS holds a command on each line, which starts serve.c linked to such a build:

    LINNET_SERVERS='qemu-arm -cpu arm1176 build/armv6/serve armv6' pytest tests/python/test_weights.py

A word has 32 bits, little-endian. A block is a word that counts its bytes, then those. A shape is a word for its rank,
then one for each axis. A reply starts with a status, and after a failure has only a block with the message.

    Request                                            Rest of the reply
    LOAD, threads, the model's block
    RUN, each input's shape, each input's block        a shape and a block for each input, then for each output
    RESET
"""

import os
import shlex
import struct
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linnet_ctypes import LinnetError, Model, Status, TensorInfo

_LOAD, _RUN, _RESET = range(3)
_SESSIONS_PER_PROCESS = 100  # QEMU keeps up to a megabyte for each thread that has ended


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def _block(data: bytes) -> bytes:
    return _words(len(data)) + data


class _Server:
    """One process serves many tests, as QEMU is slow to start and to translate. It starts again after a crash."""

    def __init__(self, command: str) -> None:
        self.command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._sessions = 0

    def load(self, content: bytes, threads: int) -> None:
        self._sessions += 1
        if self._process and self._sessions % _SESSIONS_PER_PROCESS == 0:
            self._process.communicate()
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(shlex.split(self.command), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask(_words(_LOAD, threads), _block(content))

    def ask(self, *parts: bytes) -> None:
        assert self._process
        assert self._process.stdin
        self._process.stdin.writelines(parts)
        self._process.stdin.flush()
        if status := self._word():
            raise LinnetError(Status(status), f"{self.command}: {self._read(self._word()).decode(errors='replace')}")

    def array(self, info: TensorInfo) -> NDArray[Any]:
        shape = [self._word() for _ in range(self._word())]
        return np.frombuffer(self._read(self._word()), info.type).reshape(shape)

    def _word(self) -> int:
        return int.from_bytes(self._read(4), "little")

    def _read(self, count: int) -> bytes:
        assert self._process
        assert self._process.stdout
        data = self._process.stdout.read(count)
        assert len(data) == count, f"{self.command} ended with {self._process.wait()}; a negative number is a signal"
        return data


_SERVERS = [_Server(command) for command in os.environ.get("LINNET_SERVERS", "").splitlines() if command]


class RemoteSession:
    """The part of Session that runs a model. It is valid until its server's next session starts."""

    backend = "auto"  # for a local session beside this one

    def __init__(self, server: _Server, model: Model, threads: int) -> None:
        self.model, self._server = model, server
        self._inputs: list[NDArray[Any]] = []
        server.load(bytes(model.source), threads)

    def run(self, inputs: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        assert [array.dtype.name for array in inputs] == [info.type for info in self.model.inputs]
        shapes = (_words(array.ndim, *array.shape) for array in inputs)
        self._server.ask(_words(_RUN), *shapes, *(_block(array.tobytes()) for array in inputs))
        self._inputs = [self._server.array(info) for info in self.model.inputs]
        return [self._server.array(info) for info in self.model.outputs]

    def inputs(self) -> list[NDArray[Any]]:
        """As the last run left them."""
        return self._inputs

    def reset(self) -> None:
        self._server.ask(_words(_RESET))


def remote_sessions(model: Model) -> Iterator[tuple[str, RemoteSession]]:
    """A session on each server, with a label for messages. The model must have been loaded without options.

    Emulation is slow, so each has only one of 1, 2 or 3 threads, which the model's bytes and the server's place choose.
    """
    for position, server in enumerate(_SERVERS):
        threads = 1 + (zlib.crc32(bytes(model.source)) + position) % 3
        yield server.command, RemoteSession(server, model, threads)
