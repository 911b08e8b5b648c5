"""Names the function at an offset in a program's code."""

import bisect
import re
from pathlib import Path

from arm_tools import BenchError, output_of

_CODE_SEGMENT = re.compile(r"^ *LOAD +\S+ +(\S+) .*E +\S+$", re.MULTILINE)
_SYMBOL = re.compile(r"^ *\d+: (\w+) +(\w+) (FILE|FUNC) +(\w+) +\w+ +(?!UND)\w+ ?(\S*)$", re.MULTILINE)


class Functions:
    def __init__(self, program: Path) -> None:
        listing = output_of("readelf", "--wide", "--segments", "--symbols", program)
        code_start = min((int(address, 16) for address in _CODE_SEGMENT.findall(listing)), default=0)
        self._spans: list[tuple[int, int, str]] = []
        source = ""
        for value, size, kind, binding, name in _SYMBOL.findall(listing):
            if kind == "FILE":
                source = name
                continue
            start = (int(value, 16) & ~1) - code_start  # bit 0 marks Thumb code
            # Static functions in different files may share a name.
            title = f"`{name}` ({source})" if binding == "LOCAL" and source.endswith(".c") else f"`{name}`"
            self._spans.append((start, start + int(size, 0), title))
        if not self._spans:
            raise BenchError(f"{program} is stripped, so its functions have no names")
        self._spans.sort()

    def title_at(self, offset: int) -> str:
        start, end, title = self._spans[bisect.bisect_right(self._spans, offset, key=lambda span: span[0]) - 1]
        return title if start <= offset < end else "unnamed code and shared libraries"
