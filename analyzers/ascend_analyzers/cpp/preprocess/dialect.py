"""What a platform supplies to code that is read without the platform's headers."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from ascend_analyzers.base.project import Project
from ascend_analyzers.cpp.lexer import blank_comments, directives
from ascend_analyzers.cpp.preprocess.macros import Macro, macro_defined

# Given the including file's folder and a header's name.
FindHeader = Callable[[Project, str, str], str | None]
_SIGNATURE = re.compile(r"^(\w[^#\n(]*?) ?(\w+)\(\);", re.M)


class Dialect(Struct, eq=False, dict=True):
    # C++ that stands in for the platform's headers: macros, and functions as `Result Name();`.
    prelude: Callable[[], bytes]
    find_header: FindHeader
    # Macros that are read as written even where they are defined, such as those that log.
    is_opaque: Callable[[bytes], object]
    # Macros that only a test build defines.
    is_never_defined: Callable[[bytes], object]

    @cached_property
    def _text(self) -> bytes:
        return blank_comments(self.prelude())

    @cached_property
    def _defined(self) -> dict[bytes, Macro]:
        return dict(filter(None, (macro_defined(self._text, *d.span(2), None) for d in directives(self._text))))

    @cached_property
    def qualifiers(self) -> tuple[bytes, ...]:
        """Its empty macros. The parser does not see them, but a function remembers its own."""
        return tuple(name for name, macro in self._defined.items() if macro.parameters is None and not macro.body)

    @cached_property
    def macros(self) -> dict[bytes, Macro]:
        return {name: macro for name, macro in self._defined.items() if name not in self.qualifiers}

    @cached_property
    def results(self) -> dict[str, str]:
        """The result type of each function. `T` stands for its template argument."""
        return {name: result for result, name in _SIGNATURE.findall(self._text.decode())}
