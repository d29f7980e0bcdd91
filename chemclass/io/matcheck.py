"""A check of a version 5 to 7 .mat file's framing.

The compiled decoder trusts the type codes that it reads, and a damaged one ends the process.
"""

import struct
import zlib

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CHAR, _SPARSE, _NUMERIC = 4, 5, range(6, 16)
_COMPLEX_FLAG = 0x800


def check_framing(content: bytes) -> None:
    """Raise if an element is of no known type, out of place, or fails its checksum."""
    order = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}.get(content[124:_HEADER_BYTES])
    if order is None:
        return
    position, owed, starts_matrix = _HEADER_BYTES, 0, False
    while position + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, position)
        position += 8
        if kind == _MATRIX and not owed:
            starts_matrix = size > 0
        elif kind == _COMPRESSED and not owed:
            zlib.decompress(memoryview(content)[position : position + size])
            position += size
        elif kind & 0xFFFF in _DATA_TYPES:
            if starts_matrix:
                owed = _elements(*struct.unpack_from(f"{order}I", content, position))
            owed, starts_matrix = max(owed - 1, 0), False
            # Up to four bytes of data fit into the tag, with their count in its upper half.
            position += 0 if kind >> 16 else size + -size % 8
        else:
            raise ValueError(f"unexpected element at byte {position - 8}")


def _elements(flags: int) -> int:
    """Count a matrix's flags, dimensions, name and data; containers go on with other matrices."""
    kind, imaginary = flags & 0xFF, bool(flags & _COMPLEX_FLAG)
    if kind == _SPARSE:
        return 6 + imaginary
    return 4 + imaginary if kind == _CHAR or kind in _NUMERIC else 3
