"""Which of an operator's code is built for one architecture."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.program import Program
from ascend_analyzers.cpp.lexer import TOKEN, is_word
from ascend_analyzers.cpp.preprocess.branches import Conditionals
from ascend_analyzers.cpp.preprocess.conditions import evaluate_condition

REGBASE = 3510
# `__CCE_AICORE__`, by `__NPU_ARCH__`.
CORES: dict[int | None, int] = {1001: 100, 2002: 200, 2201: 220, 3002: 300, REGBASE: 310}
_DEFINED = re.compile(rb"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")


def built_for(paths: Iterable[str], root: str, architectures: Collection[int | None]) -> list[str]:
    """By their names. Only `arch35` is known to be for one architecture."""
    kinds = {architecture == REGBASE for architecture in architectures}

    def is_built(name: str) -> bool:
        is_newer = bool(re.search(r"arch35|regbase|_apt\.", name))
        return is_newer in kinds or not (is_newer or re.search(r"arch[23][02]|310p|910b", name))

    return [path for path in paths if is_built(path[len(root) :])]


class KernelBuild:
    """A kernel's files, without what conditionals on the architecture leave out. Any other stays open."""

    def __init__(self, program: Program, tops: Iterable[str], architecture: int | None) -> None:
        values = {b"__NPU_ARCH__": architecture, b"__CCE_AICORE__": CORES.get(architecture)}
        self._values = {name: b"%d" % value for name, value in values.items() if value}
        self._program, self._dead = program, dict[str, list[range]]()
        self.paths = list(tops)
        for path in self.paths:
            conditionals = Conditionals(program.headers[path].text)
            list(conditionals.live_directives(self._holds))
            self._dead[path] = conditionals.dead()
            included = (own.path for own in program.headers[path].includes if self.has(own.span))
            self.paths += [p for p in dict.fromkeys(included) if p and p in program.headers and p not in self.paths]

    def has(self, span: Span) -> bool:
        return not any(span.start in dead for dead in self._dead.get(span.path, ()))

    def count(self, word: str) -> int:
        texts = ((path, self._program.headers[path].text) for path in self.paths)
        return sum(self.has(Span(path, *m.span())) for path, text in texts for m in re.finditer(word.encode(), text))

    def _holds(self, directive: re.Match[bytes]) -> bool | None:
        if directive[1].endswith(b"def"):
            return None
        text = _DEFINED.sub(lambda test: b"1" if (test[1] or test[2]) in self._values else test[0], directive[2])
        # Older code has another number for it.
        words = (token[0] for token in TOKEN.finditer(text.replace(b"3101", b"%d" % REGBASE)))
        tokens = [self._values.get(word, word) for word in words]
        is_known = all(word in (b"and", b"or", b"not") for word in filter(is_word, tokens))
        return evaluate_condition(tokens, self._program.project.settings.limits.nesting) if is_known else None
