"""Finds the media in a file: the file itself, or the members of a zip archive. Nothing is written to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from memeveil.files import is_clutter, is_named_like_media, is_system_file
from memeveil.judge import limits
from memeveil.judge.errors import Unjudgeable
from memeveil.judge.formats import HEADER_BYTES, format_of

MOST_FILES = 100_000
# All the results of an upload are held until it is answered.
MOST_UPLOADED_FILES = 2_000
MOST_UNPACKED_BYTES = 32 * 2**30
# Of all that an archive unpacks to, to its own size. Any archive may unpack to as much as one file may be.
HIGHEST_RATIO = 100
MOST_LEVELS = 3
MOST_DIRECTORY_BYTES = 32 * 2**20
CHUNK_BYTES = 2**20
# Documents and programs that are zip files too have one of these.
DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "META-INF/MANIFEST.MF"}
# The others cannot be unpacked a bounded piece at a time.
COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)


@dataclass(frozen=True)
class Media:
    """A file to judge, or the reason why it cannot be read. A member's name follows its archive's."""

    name: str
    content: bytes | Unjudgeable

    def read(self) -> bytes:
        if isinstance(self.content, Unjudgeable):
            raise self.content
        return self.content


@dataclass(frozen=True)
class PassedOver:
    """A file that is hidden, or is not media."""

    name: str


Found = Media | PassedOver


@dataclass
class _Allowance:
    """The limits for an archive and all those inside it, and how much of them is used."""

    most_files: int
    most_bytes: int
    files: int = 0
    size: int = 0

    def spend(self, members: list[zipfile.ZipInfo]) -> None:
        size = sum(member.file_size for member in members)
        if self.files + len(members) > self.most_files:
            raise Unjudgeable("too_large", f"the archive is past the limit of {self.most_files} files")
        if self.size + size > self.most_bytes:
            most = f"{HIGHEST_RATIO} times its size, or {MOST_UNPACKED_BYTES // 2**30} GiB"
            raise Unjudgeable("too_large", f"the archive unpacks to more than {most}")
        self.files, self.size = self.files + len(members), self.size + size


class _BoundedReads(io.BufferedReader):
    """Refuses a huge directory of members, which `zipfile` would read and parse in one go."""

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size > MOST_DIRECTORY_BYTES:
            raise Unjudgeable("too_large", f"the archive is past the limit of {MOST_FILES} files")
        return super().read(size)


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def media_in(name: str, file: IO[bytes], most_files: int = MOST_FILES) -> Iterator[Found]:
    """Yields what a file holds, reading each member only as it is asked for."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    allowance = _Allowance(most_files, min(max(HIGHEST_RATIO * size, limits.MAX_BYTES), MOST_UNPACKED_BYTES))
    return _media_in(name, file, allowance, level=1)


def member_count(file: IO[bytes]) -> int:
    """Returns how many files an archive lists, or 1 if it cannot be read."""
    try:
        return len(_members(_opened(file)))
    except (Unjudgeable, *DAMAGE):
        return 1


def _media_in(name: str, file: IO[bytes], allowance: _Allowance, level: int) -> Iterator[Found]:
    try:
        start = file.read(HEADER_BYTES)
        if is_zip(start):
            if level > MOST_LEVELS:
                raise Unjudgeable(
                    "too_large", f"it is past the limit of {MOST_LEVELS} archives in one another"
                )
            whole = file if level == 1 else io.BytesIO(_whole(start, file))
            yield from _unpacked(name, _opened(whole), allowance, level)
        elif format_of(start) or is_named_like_media(name):
            yield Media(name, _whole(start, file))
        else:
            yield PassedOver(name)
    except Unjudgeable as error:
        yield Media(name, error)
    except DAMAGE as error:
        yield _damaged(name, error)


def _unpacked(name: str, archive: zipfile.ZipFile, allowance: _Allowance, level: int) -> Iterator[Found]:
    if DOCUMENT_PARTS & set(archive.namelist()) and not name.lower().endswith(".zip"):
        yield PassedOver(name)
        return
    allowance.spend(members := _members(archive))
    for member in members:
        path = f"{name}/{member.filename}" if name else member.filename
        if any(is_system_file(part) for part in member.filename.split("/") if part not in (".", "..")):
            yield PassedOver(path)
        elif member.flag_bits & 1:
            yield Media(path, Unjudgeable("damaged", "it has a password"))
        elif member.compress_type not in COMPRESSIONS:
            yield Media(path, Unjudgeable("damaged", "it is packed by another method than deflate"))
        else:
            try:
                with archive.open(member) as file:
                    yield from _media_in(path, file, allowance, level + 1)
            except DAMAGE as error:
                yield _damaged(path, error)


def _opened(file: IO[bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(_BoundedReads(file))  # type: ignore[arg-type]


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    listed = (member for member in archive.infolist() if not member.filename.endswith("/"))
    return [member for member in listed if not any(map(is_clutter, member.filename.split("/")))]


def _whole(start: bytes, file: IO[bytes]) -> bytes:
    content = bytearray(start)
    while chunk := file.read(CHUNK_BYTES):
        content += chunk
        if len(content) > limits.MAX_BYTES:
            raise Unjudgeable("too_large", f"it is past the limit of {limits.MAX_BYTES // 2**20} MiB")
    return bytes(content)


def _damaged(name: str, error: Exception) -> Media:
    return Media(name, Unjudgeable("damaged", f"it is cut short or damaged ({error})"))
