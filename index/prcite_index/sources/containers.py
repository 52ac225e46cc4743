"""Compression and archives: from a file to streams of plain bytes. Nothing is unpacked to disk."""

import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from xopen import xopen

from prcite_index.child_process import note_progress
from prcite_index.errors import Unreadable
from prcite_index.sources.exports.sheets import PARQUET, is_office_file
from prcite_index.sources.payload import (
    ARCHIVE_DEPTH_LIMIT,
    EXPANSION_ALLOWANCE,
    EXPANSION_LIMIT,
    MB,
    WHOLE_FILE_LIMIT,
    Skipped,
)

_CHUNK = 2048  # a decompressor that meets damage drops the read in which it does


class _Salvaged(io.RawIOBase):
    """A stream that ends early instead of raising, so that what was whole before the damage is still read.

    It has no name, which makes xopen go by content.
    """

    def __init__(self, read: Callable[[int], bytes], on_read: Callable[[int], None]) -> None:
        self._read, self._on_read = read, on_read
        self.damage: str | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = b"" if self.damage else self._read(min(len(buffer), _CHUNK))
        except Unreadable:
            raise
        except Exception as error:  # each decompressor has errors of its own, with no common base
            data, self.damage = b"", f"cut short or damaged ({error}); what was whole before that was read"
        self._on_read(len(data))
        buffer[: len(data)] = data
        return len(data)


def is_hidden(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name == "__MACOSX"


class Unpacker:
    """Opens one file on disk, and keeps what it unpacks to within the limit."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._room = max(EXPANSION_ALLOWANCE, os.fstat(file.fileno()).st_size * EXPANSION_LIMIT)

    def members(self, name: str) -> Iterator[tuple[str, IO[bytes]] | Skipped]:
        """Yield each plain file inside, to be read before the next is asked for."""
        if self._file.peek(4).startswith(b"PK\x03\x04") and self._file.seekable():
            return self._zip_members(name, self._file, 1)
        if self._file.peek(4).startswith(PARQUET) and self._file.seekable():  # it is read from its end
            return iter([(name, self._file)])
        return self._unwrap(name, self._file, 0)

    def _spend(self, size: int) -> None:
        note_progress()
        self._room -= size
        if self._room < 0:
            raise Unreadable(f"it unpacks to more than the limit of {EXPANSION_LIMIT} times its size")

    def _unwrap(self, name: str, packed: Any, depth: int) -> Iterator[tuple[str, IO[bytes]] | Skipped]:
        if depth > ARCHIVE_DEPTH_LIMIT:
            yield Skipped(name, f"archives are nested deeper than the limit of {ARCHIVE_DEPTH_LIMIT}")
            return
        raw = _Salvaged(getattr(packed, "read1", packed.read), self._spend)
        stream = io.BufferedReader(raw, 64 << 10)
        head = stream.peek(512)
        if (unpacked := xopen(stream, "rb", threads=0)) is not stream:
            yield from self._unwrap(name, unpacked, depth + 1)
        elif head[257:262] == b"ustar":
            yield from self._tar_members(name, stream, depth + 1)
        elif not head.startswith(b"PK\x03\x04"):
            yield name, stream
        elif len(content := stream.read(WHOLE_FILE_LIMIT + 1)) > WHOLE_FILE_LIMIT:
            yield Skipped(name, f"a zip inside another archive is larger than the limit of {WHOLE_FILE_LIMIT // MB} MB")
        else:
            yield from self._zip_members(name, io.BytesIO(content), depth + 1)
        if raw.damage:
            yield Skipped(name, raw.damage)

    def _zip_members(self, name: str, file: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes]] | Skipped]:
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            yield Skipped(name, f"the zip is cut short or damaged ({error})")
            return
        if is_office_file(archive):
            self._spend(sum(member.file_size for member in archive.infolist()))
            file.seek(0)
            yield name, file
            return
        for member in archive.infolist():
            if member.filename.endswith("/") or any(map(is_hidden, PurePosixPath(member.filename).parts)):
                continue
            try:
                content = archive.open(member)
            except (zipfile.BadZipFile, RuntimeError, ValueError, OSError) as error:
                cause = "it needs a password" if member.flag_bits & 1 else error
                yield Skipped(f"{name}/{member.filename}", f"cannot be unpacked: {cause}")
            else:
                yield from self._unwrap(f"{name}/{member.filename}", content, depth)

    def _tar_members(self, name: str, stream: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes]] | Skipped]:
        try:
            with tarfile.open(fileobj=stream, mode="r|") as archive:
                for member in archive:
                    path = PurePosixPath(member.name)
                    if member.isfile() and not any(map(is_hidden, path.parts)):
                        yield from self._unwrap(f"{name}/{path}", archive.extractfile(member), depth)
        except tarfile.TarError as error:
            yield Skipped(name, f"the tar is cut short or damaged ({error})")
