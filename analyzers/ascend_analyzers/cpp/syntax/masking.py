"""Preprocessed text, changed where the grammar would fail or misread. No byte moves."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import groupby

from ascend_analyzers.cpp.lexer import macro_arguments

_LAUNCH = re.compile(rb"<<<[^;{}]{0,400}?>>>")
_RETURNED = re.compile(rb",\s*(return)(?:(\s*[,)])|(?=\s))([^;(){}]{0,200};\s*\))?")
_SPARE_COMMA = re.compile(rb",(?=\s*[,)])")
_TEMPLATE_WORD = re.compile(rb"template(?:(?<=\.template)|(?<=->template))(?=\s+\w+\s*\()")
# `a < 0 && b >= n` would be the template `a<0 && b>`.
_LESS = re.compile(rb" < (?=(?:[^;{}<>]|->){0,200}?(?:&&|\|\||\?)(?:[^;{}<>]|->){0,200}?(?<!-)>)")
# `int (*rows)[2] = ...` would be a cast of `*rows`.
_ARRAY_POINTER = re.compile(rb"\(\*(\w+)\)\[\w+\](?=\s*=[^=])")
_TYPE_BEFORE = re.compile(rb"\b(?:\w+_t|int|float|double|char|half|bool)\s*\Z")
_MACRO_CALL = re.compile(rb"\n[ \t]*[A-Z][A-Z\d_]{2,}(?:[ \t]*(\()|(?=[ \t\r]*\n))")
_STARTS_A_STATEMENT = re.compile(rb"[ \t\r]*\n\s*(?:[\w}#]|\Z)")
_BEFORE_A_STATEMENT = (b";", b"{", b"}", b"#endif", b"#if 1", b"#elif 1", b"#else")


def masked(text: bytes, qualifiers: tuple[bytes, ...]) -> bytes:
    for pattern in (*_whole(qualifiers), _LAUNCH, _TEMPLATE_WORD, _SPARE_COMMA):
        text = pattern.sub(lambda match: b" " * len(match[0]), text)
    text = text.replace(b"->operator[](", b"->operator__(").replace(b"->*", b"-> ")
    result = bytearray(_LESS.sub(b" <=", text))
    for match in _RETURNED.finditer(text):
        # An unknown macro was given `return`. That becomes a name, and the value one more argument.
        result[match.start(1) : match.end(1) + (not match[2])] = b"_RET__" + b"," * (not match[2])
        if match[3] and not match[2]:
            result[text.rindex(b";", 0, match.end())] = ord(" ")
    for match in _ARRAY_POINTER.finditer(text):
        if _TYPE_BEFORE.search(text, max(0, match.start() - 20), match.start()):
            result[slice(*match.span())] = (b" *" + match[1]).ljust(len(match[0]))
    for call in _MACRO_CALL.finditer(text):
        before = result[max(0, call.start() - 400) : call.start()].rstrip()
        if not before or before.endswith(_BEFORE_A_STATEMENT):
            arguments = macro_arguments(text, call.end(), len(text)) if call[1] else [(0, call.end() - 1)]
            if not arguments:
                break
            if _STARTS_A_STATEMENT.match(text, end := arguments[-1][1] + 1) and text[end + 1 : end + 2] != b"#":
                result[end] = ord(";")
    return bytes(result)


@lru_cache
def _whole(words: tuple[bytes, ...]) -> list[re.Pattern[bytes]]:
    """One pattern for those that start alike: a search for a fixed start passes over most of the text."""
    return [
        re.compile(rb"%s(?<!\w%s)(?:%s)\b" % (start, start, b"|".join(word[2:] for word in alike)))
        for start, alike in groupby(sorted(words), lambda word: word[:2])
    ]
