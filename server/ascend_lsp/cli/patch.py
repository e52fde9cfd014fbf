"""Changes as a patch that `git apply` takes."""

from __future__ import annotations

import difflib
import io
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ascend_analyzers.api.basics import is_below
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.writable import Rewrite
from ascend_lsp.cli.terminal import Paint, checkout_root, complain, display_path, harmless

_STYLES = {b"+": "hint", b"-": "error", b"@": "dim"}


def print_patch(changes: Sequence[Rewrite], moves: Mapping[str, str]) -> None:
    binary = {change.path for change in changes if b"\0" in change.new}
    for path in sorted(binary):
        complain(
            "warning", tr("the patch leaves out {}, which git takes for binary; --fix changes it", display_path(path))
        )
    lines = list(patch_lines([change for change in changes if change.path not in binary], moves))
    if not sys.stdout.isatty():
        # The files' own bytes: git compares them, whatever their encoding and line ends.
        sys.stdout.flush()
        sys.stdout.buffer.write(b"".join(lines))
        return
    paint = Paint(sys.stdout)
    for line in lines:
        text = harmless(line.rstrip(b"\r\n").decode(errors="replace"))
        print(paint(_STYLES[line[:1]], text) if line[:1] in _STYLES else text)


def patch_lines(changes: Sequence[Rewrite], moves: Mapping[str, str]) -> Iterator[bytes]:
    # git patches the file that a link leads to, and never the link.
    edited = {os.path.realpath(change.path): change for change in changes}
    renamed = {_real(path): _real(new + path[len(old) :]) for old, new in moves.items() for path in _files_at(old)}
    paths = sorted({*edited, *renamed})
    top = _top(paths) if paths else ""
    for path in paths:
        old, new = (os.fsencode(os.path.relpath(p, top).replace(os.sep, "/")) for p in (path, renamed.get(path, path)))
        change = edited.get(path)
        yield b"diff --git %s %s\n" % (_quoted(b"a/" + old), _quoted(b"b/" + new))
        if old != new:
            yield from (b"rename from %s\n" % _quoted(old), b"rename to %s\n" % _quoted(new))
        if change and change.old is None:
            yield b"new file mode 100644\n"
        if change and (change.old or change.new):
            yield b"--- %s\n" % (b"/dev/null" if change.old is None else _quoted(b"a/" + old))
            yield b"+++ %s\n" % _quoted(b"b/" + new)
            yield from _hunks(change)


def _real(path: str) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def _files_at(path: str) -> list[str]:
    return [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names] or [path]


def _top(paths: Sequence[str]) -> str:
    """git reads a patch's paths from the root of the repository, wherever in it it is run."""
    common = os.path.commonpath([os.path.dirname(path) for path in paths])
    here = os.getcwd()
    if is_below(common, here) and not checkout_root(here):
        return here
    return checkout_root(common) or os.path.commonpath([common, here])


def _quoted(name: bytes) -> bytes:
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda match: b"\\%03o" % match[0][0], name)
    return b'"%s"' % escaped if escaped != name or b" " in name else name


def _hunks(change: Rewrite) -> Iterator[bytes]:
    from rapidfuzz.distance import Levenshtein

    old, new = (io.BytesIO(content or b"").readlines() for content in (change.old, change.new))
    numbers = {line: number for number, line in enumerate({*old, *new})}
    # difflib's own matching takes a minute on the repeated lines of a large binary config.
    matcher = difflib.SequenceMatcher[bytes]()
    vars(matcher)["opcodes"] = Levenshtein.opcodes(*([numbers[line] for line in side] for side in (old, new))).as_list()
    for group in matcher.get_grouped_opcodes():
        yield b"@@ -%s +%s @@\n" % (_range(group[0][1], group[-1][2]), _range(group[0][3], group[-1][4]))
        for is_equal, steps in groupby(group, lambda step: step[0] == "equal"):
            _, starts, ends, new_starts, new_ends = zip(*steps, strict=True)
            lines = [(b" " if is_equal else b"-") + line for line in old[starts[0] : ends[-1]]]
            for line in lines + [b"+" + line for line in new[new_starts[0] : new_ends[-1]] if not is_equal]:
                yield from [line] if line.endswith(b"\n") else [line + b"\n", b"\\ No newline at end of file\n"]


def _range(start: int, end: int) -> bytes:
    return b"%d" % end if end - start == 1 else b"%d,%d" % (start + (end > start), end - start)
