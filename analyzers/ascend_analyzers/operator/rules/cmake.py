"""Rules about an operator's own CMake calls."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.core.findings import Edit, Fix, Related, Severity
from ascend_analyzers.core.names import counted, quoted
from ascend_analyzers.core.project import walk
from ascend_analyzers.core.rules import Report
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.edits import fix_of, insert_after, replacement
from ascend_analyzers.operator.readers.operator_build import ModuleCall
from ascend_analyzers.operator.whole import RULES, WholeOperator

_PARALLEL_LISTS = (("COMPUTE_UNIT", "TILING_DIR"), ("OPTYPE", "ACLNNTYPE"))


def append_words(whole: WholeOperator, last: Name, words: Sequence[str]) -> Edit:
    """Continue a list in its own style: bare words, quoted words, or one quoted list with semicolons."""
    source = whole.editor.source(last.span.path)
    before, after = source.text(last.span.start - 1, last.span.start), source.text(last.span.end, last.span.end + 1)
    if before == ";":
        return insert_after(last.span, "".join(f";{word}" for word in words))
    quote = '"' if after == '"' else ""
    return insert_after(
        last.span._replace(end=last.span.end + len(quote)), "".join(f" {quote}{w}{quote}" for w in words)
    )


@RULES.rule("cmake-optype", Severity.ERROR)
def cmake_optype(whole: WholeOperator) -> Iterator[Report]:
    """No `OPTYPE` in the operator's CMake call is the stem of the definition's file name.

    `OPTYPE foo` compiles `foo_def*.cpp`; it is not the operator's type. With any other value the definition is
    silently left out. A definition that CMake adds by hand is not reported.
    """
    file_name, build = os.path.basename(whole.layout.definition), whole.build
    lists = [call.values("OPTYPE") for call in build.modules]
    if not lists or None in lists or build.faults or build.commands_naming(file_name):
        return
    values = [value for found in lists for value in found or ()]
    if any(file_name.startswith(f"{value.text}_def") for value in values):
        return
    stem = re.sub(r"_def(_\w*)?\.\w+$", "", file_name)
    # In ops-nn this call defaults to the directory's name.
    if stem == whole.layout.key and not values and build.modules[0].command.name.text == "add_all_modules_sources":
        return
    others = {os.path.basename(path) for _, path in whole.neighbours}
    strays = [value for value in values if not any(name.startswith(f"{value.text}_def") for name in others)]
    given = f"`OPTYPE` is {quoted(value.text for value in values)}" if values else "there is no `OPTYPE`"
    yield Report(
        next((value.span for value in (*strays, *values)), build.modules[0].command.name.span),
        f"{given}, so `{file_name}` is not compiled; it needs `{stem}`",
        [whole.declared_here()],
        [
            replacement(stray.span, stem, safe=len(strays) == 1)
            for stray in strays[:1]
            if whole.editor.text(stray.span) == stray.text
        ]
        if values
        else _add_optype(whole, build.modules[0], stem),
        # Beside an operator that is compiled, it may be left out on purpose.
        Severity.WARNING if values and not strays else None,
    )


def _add_optype(whole: WholeOperator, call: ModuleCall, stem: str) -> list[Fix]:
    command = call.command
    if keyword := command.keyword("OPTYPE"):
        return fix_of(f"Add `{stem}`", [insert_after(keyword.span, f" {stem}")])
    name = command.name.span
    opening = name._replace(end=whole.editor.source(name.path).data.index(b"(", name.end) + 1)
    words = f"OPTYPE {stem}" + ("" if command.keyword("ACLNNTYPE") else " ACLNNTYPE aclnn")
    return fix_of(f"Add `{words}`", [insert_after(opening, words + " " * bool(command.words))])


@RULES.rule("cmake-list-length", Severity.ERROR)
def cmake_list_length(whole: WholeOperator) -> Iterator[Report]:
    """`COMPUTE_UNIT` and `TILING_DIR`, or `OPTYPE` and `ACLNNTYPE`, have different numbers of entries.

    Each pair of lists is read side by side, and CMake stops if they differ.
    """
    for call in whole.build.modules_in_force if whole.is_main else ():
        for keywords in _PARALLEL_LISTS:
            first, second = (call.values(keyword) for keyword in keywords)
            if first is None or second is None or len(first) == len(second) or (keywords[0] == "OPTYPE" and not first):
                continue
            surplus = max(first, second, key=len)[min(len(first), len(second)) :]
            shorter = min(first, second, key=len)
            padding = _padding(whole, keywords[0], first, second)
            yield Report(
                surplus[0].span,
                f"`{keywords[0]}` has {counted(len(first), 'entry', 'entries')}, but `{keywords[1]}` has "
                f"{len(second)}: nothing is paired with {quoted(word.text for word in surplus)}",
                [*(Related(word.span, "the other list ends here") for word in shorter[-1:]), whole.declared_here()],
                fix_of(
                    f"Pad `{keywords[shorter is second]}`",
                    [append_words(whole, shorter[-1], padding)] if padding else None,
                ),
            )


def _padding(whole: WholeOperator, keyword: str, first: list[Name], second: list[Name]) -> list[str]:
    """The second list repeats its last entry. `COMPUTE_UNIT` takes the SoCs that it lacks, if they fill it."""
    if len(second) < len(first):
        return [word.text for word in second[-1:]] * (len(first) - len(second))
    lacking = [soc for soc in whole.operator.configs if all(word.text != soc for word in first)]
    return lacking if keyword == "COMPUTE_UNIT" and first and len(first) + len(lacking) == len(second) else []


@RULES.rule("cmake-soc-missing", Severity.WARNING)
def cmake_soc_missing(whole: WholeOperator) -> Iterator[Report]:
    """A SoC of the definition is not in `COMPUTE_UNIT`, and all the tiling code lies in architecture folders.

    Those folders are compiled only for the SoCs that are paired with them, so this SoC gets no tiling. Tiling code
    directly in `op_host` or in `op_host/op_tiling` is compiled for every SoC.
    """
    calls = [(call.values("COMPUTE_UNIT"), call.values("TILING_DIR")) for call in whole.build.modules_in_force]
    if not calls or whole.build.faults or any(not units or not folders for units, folders in calls):
        return
    listed = {unit.text for units, _ in calls for unit in units or ()}
    known = whole.subject.socs
    missing = [
        soc for soc in whole.operator.configs if soc not in listed and known.get(soc) and not known.replacement_for(soc)
    ]
    if not missing or not _all_tiling_is_by_architecture(whole):
        return
    units, folders = calls[0]
    assert units and folders
    for soc in missing:
        pair = [
            append_words(whole, units[-1], [soc]),
            append_words(whole, folders[-1], [_likely_folder(whole, soc, units, folders)]),
        ]
        yield Report(
            whole.soc_name(soc).span,
            f"no tiling is compiled for `{soc}`: `COMPUTE_UNIT` has only {quoted(unit.text for unit in units)}",
            [Related(units[-1].span, "the SoCs that have a tiling folder")],
            fix_of(f"Add `{soc}` to `COMPUTE_UNIT` and `TILING_DIR`", pair if len(units) == len(folders) else None),
        )


def _all_tiling_is_by_architecture(whole: WholeOperator) -> bool:
    host = whole.layout.path("op_host")
    sources = [
        os.path.relpath(path, host).split(os.sep) for path in walk(whole.project.files, host) if path.endswith(".cpp")
    ]
    tiling = [parts for parts in sources if "_tiling" in parts[-1] or parts[0] == "op_tiling"]
    by_hand = any(whole.build.commands_naming(parts[-1]) for parts in tiling)
    return bool(tiling) and not by_hand and all(len(parts) > 1 and parts[0] != "op_tiling" for parts in tiling)


def _likely_folder(whole: WholeOperator, soc: str, units: list[Name], folders: list[Name]) -> str:
    """That of a SoC with the same architecture."""
    socs = whole.subject.socs
    architectures = [facts.npu_arch if (facts := socs.get(name)) else None for name in (soc, *(u.text for u in units))]
    same = (folder for folder, arch in zip(folders, architectures[1:], strict=False) if arch == architectures[0])
    return next(same, folders[-1]).text
