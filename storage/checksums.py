"""Finding damage in a DuckDB file, by the checksums that DuckDB wrote into it.

DuckDB checks a block only when a query reads it, and has no command that checks them all. Reading
every table would take many times as long as this does. The layout below is that of storage
version 1.0.0, in which the store is always written.
"""

import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from storage.files import HEADER_BYTES, HEADERS, log_of

WORD = 8
BLOCK_BYTES = 262_144
METADATA_BYTES = 4088
"""A block of metadata holds 64 pieces of this size. Each starts with a pointer to the next."""
NO_POINTER = 2**64 - 1
CHECKSUM_SEED, CHECKSUM_FACTOR = 5381, np.uint64(0xBF58476D1CE4E5B9)

LOG_HEADER = b"d\x00be\x00\x02\xff\xff"
LOG_COMMIT = b"d\x00d\xff\xff"


class _BadBlockError(Exception):
    pass


def find_damage(path: Path) -> str | None:
    """What is wrong with a database file, or None. Blocks that hold nothing are not checked."""
    with path.open("rb") as file:
        headers = [file.read(HEADER_BYTES) for _ in range(HEADERS)]
        if not all(_is_intact(header, HEADER_BYTES) for header in headers):
            return "its header fails its checksum"
        # Checkpoints write the last two headers in turn, and the one with the higher count applies.
        _, _, free_list, block_count = max(
            struct.unpack_from("<4Q", header, WORD) for header in headers[1:]
        )
        try:
            free = _free_blocks(file, free_list)
            for number in range(block_count):
                if number not in free:
                    _read_block(file, number)
        except _BadBlockError as error:
            return str(error)
    return None


def log_is_broken(path: Path) -> bool:
    """Whether a database's write-ahead log ends in a commit that its entries do not lead to.

    DuckDB takes such a log for one that a crash cut short, and drops the commits in silence.
    """
    if not log_of(path).exists():
        return False
    log = log_of(path).read_bytes()
    if not log.endswith(LOG_COMMIT):
        return False
    position = len(LOG_HEADER)
    while position + 2 * WORD <= len(log):
        (size,) = struct.unpack_from("<Q", log, position)
        position += 2 * WORD + size  # An entry is its size, its checksum and its content.
    return position != len(log) or not log.startswith(LOG_HEADER)


def _free_blocks(file: BinaryIO, pointer: int) -> set[int]:
    """The numbers of the unused blocks. They are stored as a count, and then the numbers."""
    listed = b""
    while pointer != NO_POINTER:
        piece, number = divmod(pointer, 2**56)
        start = WORD + piece * METADATA_BYTES
        block = _read_block(file, number)
        (pointer,) = struct.unpack_from("<Q", block, start)
        listed += block[start + WORD : start + METADATA_BYTES]
    if not listed:
        return set()
    (count,) = struct.unpack_from("<Q", listed)
    return set(struct.unpack_from(f"<{count}Q", listed, WORD))


def _read_block(file: BinaryIO, number: int) -> bytes:
    file.seek(HEADERS * HEADER_BYTES + number * BLOCK_BYTES)
    block = file.read(BLOCK_BYTES)
    if not _is_intact(block, BLOCK_BYTES):
        raise _BadBlockError(f"block {number} fails its checksum")
    return block


def _is_intact(block: bytes, size: int) -> bool:
    """Whether a block is whole, and its first word is the checksum of the rest."""
    if len(block) != size:
        return False
    words = np.frombuffer(block, "<u8")
    return int(words[0]) == CHECKSUM_SEED ^ int(np.bitwise_xor.reduce(words[1:] * CHECKSUM_FACTOR))
