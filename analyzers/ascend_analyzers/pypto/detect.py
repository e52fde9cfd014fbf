"""Telling a dump from any other file by its first few kilobytes."""

from __future__ import annotations

import os
import re
from typing import Literal

from ascend_analyzers.core.files import Inaccessible
from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import NotText, Source

Format = Literal["functions", "text", "topology", "tasks", "swimlane", "null", "lfs-pointer", "damaged"]

GZIP_MARK = b"\x1f\x8b"
_SUFFIXES = tuple(suffix + packed for suffix in (".json", ".txt", ".tifwkgr") for packed in ("", ".gz"))
_NEVER = ("CMakeLists.txt", ".cpp", ".cc", ".c", ".h", ".hpp", ".py", ".md", ".cmake", ".ini", ".toml")
_HEAD = 4096
_DUMP_NAME = (
    r"(program\.json|(\d+_simulate\.)?topo\.json|dyn_topo\.txt|merged_swimlane\.json|.*\.tifwkgr"
    r"|(Before|After)_\d+_.*\.json|(Begin|End)_(Tensor|Tile|Block)Graph.*\.json)(\.gz)?"
)
_TEXT_HEADER = rb"(?:-+\s+)?Function \S+\[-?\d+\] \d+ [A-Z_]+ [A-Z_]+ \{"
_TASK_HEADER = rb"(?=[^\r\n]*\bseqNo\b)(?=[^\r\n]*\btaskId\b)(?=[^\r\n]*\bsuccessors\b)[\w ]+(,[\w ]*)+([\r\n]|\Z)"
_ID_LIST = rb'"(?:successors|predecessors)"\s*:\s*\[\s*[\d\]]'
_TASK_NAME = rb'"funcName"\s*:|"taskId"\s*:\s*\d'
_PYPTO_TRACE = rb'"Fake Core_\d+"|"seqNo"\s*:|"Machine View"'


def may_be_dump(path: str) -> bool:
    """Of a file met in a folder. Most JSON in an operator repository is binary configs, which need not be opened."""
    return path.endswith(_SUFFIXES) and not path.endswith(("CMakeLists.txt", "_binary.json"))


def is_named_like_dump(path: str) -> bool:
    return re.fullmatch(_DUMP_NAME, os.path.basename(path)) is not None


def format_of(project: Project, path: str) -> Format | None:
    """Raises `Inaccessible` only for a file that is named like a dump."""
    found = None if path.endswith(_NEVER) else sniff(project, path)
    # These say nothing of whose file it is.
    if found in ("lfs-pointer", "damaged") and not is_named_like_dump(path):
        return None
    return None if found == "null" and not path.endswith(("topo.json", "topo.json.gz")) else found


@cached(keep=64)
def sniff(project: Project, path: str) -> Format | None:
    """By content alone, except that only its name can claim a file too short to have any."""
    if not project.files.is_file(path):
        return None
    try:
        head = _head(project, path)
    except OSError as error:
        if is_named_like_dump(path):
            raise Inaccessible(error.strerror or str(error)) from error
        return None
    if head is None:
        return "damaged"
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith(b"{"):
        if b'"entryhash"' in head or b'"curr_funcmagic"' in head or (b'"functions"' in head and b'magic"' in head):
            return "functions" if re.search(rb'"(entryhash|(curr_)?funcmagic|opmagic)"\s*:', head) else None
        is_trace = b'"traceEvents"' in head
        return "swimlane" if is_trace and (is_named_like_dump(path) or re.search(_PYPTO_TRACE, head)) else None
    if head.startswith(b"["):
        return "topology" if b'cessors"' in head and re.search(_ID_LIST, head) and re.search(_TASK_NAME, head) else None
    if head.startswith((b"-", b"Function ")) and re.match(_TEXT_HEADER, head):
        return "text"
    if b"taskId" in head and re.match(_TASK_HEADER, head):
        return "tasks"
    if head.startswith(b"version https://git-lfs."):
        return "lfs-pointer"
    if head.rstrip() == b"null":
        return "null"
    if path.endswith("dyn_topo.txt") and b"seqNo,taskId,".startswith(head[:13]):
        return "tasks"
    return "text" if path.endswith(".tifwkgr") and b"Function ".startswith(head.lstrip(b"-\r\n")[:9]) else None


def _head(project: Project, path: str) -> bytes | None:
    """As UTF-8; None for a gzip file that cannot be unpacked."""
    if buffer := project.files.buffer(path):
        return buffer.data[:_HEAD]
    with open(path, "rb", buffering=0) as file:
        head = file.read(_HEAD)
    if head.startswith(GZIP_MARK):
        import zlib

        try:
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD)
        except zlib.error:
            return None
        if not head:
            return None
    if b"\0" not in head:
        return head
    try:
        return Source.decode(path, head[: len(head) // 4 * 4]).data
    except NotText:
        return b"\0"
