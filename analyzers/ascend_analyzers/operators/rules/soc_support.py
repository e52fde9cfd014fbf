"""Rules about what other files say of the SoCs that an operator supports."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, quoted
from ascend_analyzers.base.rules import REGISTRY, Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.socs import is_chip, twin_of
from ascend_analyzers.operators.companions.build_lists import BUILD_LIST_FILE
from ascend_analyzers.operators.companions.readme import SupportRow, read_support_table
from ascend_analyzers.operators.definition.finding import definitions_in
from ascend_analyzers.operators.definition.model import Config
from ascend_analyzers.operators.definition.reader import read_definitions
from ascend_analyzers.operators.repository.layout import BUILD_SCRIPTS_FOLDER, KERNEL_FOLDER
from ascend_analyzers.operators.whole.edits import replacement
from ascend_analyzers.operators.whole.operator import RULES, WholeOperator

_VISIBLE_TO_CMAKE = re.compile(rb'AddConfig(?<=.AddConfig)\([ \t]*"([^"]*)"')


@RULES.rule("soc-not-declared", Severity.WARNING)
def soc_not_declared(whole: WholeOperator) -> Iterator[Report]:
    """The build asks for an operator on a SoC that its definition does not declare.

    There is then no operator information for that SoC, and so no kernel. The request comes from a list in
    `build_aclnn.sh`, or from `ASCEND_COMPUTE_UNIT` in an msOpGen project's `CMakePresets.json`. Presets name no
    operators, so they count where an operator has none of their SoCs, or a project has no operator for one of them.
    It is harmless where `op_build` is given `compute_unit`, and invents a default config.
    """
    operator = whole.operator
    if not operator.socs_known or operator.cpu_only:
        return
    declared = tr("only {}", quoted(operator.configs)) if operator.configs else tr("no SoC")
    for soc, span in requested_socs(whole):
        if soc not in operator.configs:
            yield Report(
                (operator.class_name or operator.name).span,
                tr(
                    "`{}` builds `{}` for `{}`, but it declares {}",
                    os.path.basename(span.path),
                    whole.type,
                    soc,
                    declared,
                ),
                [Related(span, tr("built for `{}` here", soc))],
            )


def requested_socs(whole: WholeOperator) -> list[tuple[str, Span]]:
    listed = [
        (found.soc.text, name.span)
        for found in whole.build_lists.lists
        for name in found.operators
        if name.text == whole.layout.key
    ]
    return [*listed, *_unmet_presets(whole)]


def _unmet_presets(whole: WholeOperator) -> list[tuple[str, Span]]:
    units = {soc: span for soc, span in whole.presets.compute_units.items() if not is_chip(soc)}
    root = whole.layout.root
    if whole.layout.is_standard and not whole.is_msopgen_project:
        return []
    if units.keys().isdisjoint(whole.operator.configs):
        return list(units.items())
    if not whole.is_msopgen_project or root is None:
        return []
    operators = [
        op for path in definitions_in(whole.project, root) for op in read_definitions(whole.project, path).operators
    ]
    if not operators or operators[0].name != whole.operator.name or not all(op.socs_known for op in operators):
        return []
    return [(soc, span) for soc, span in units.items() if not any(soc in op.configs for op in operators)]


@RULES.extend(REGISTRY["unknown-soc"])
def chip_in_presets(whole: WholeOperator) -> Iterator[Report]:
    socs = whole.subject.socs
    for name, span in whole.presets.compute_units.items():
        if is_chip(name) and not socs.get(name):
            families = socs.suggestions(name)
            message = tr("the compute unit `{}` names a chip, not a family{}", name, did_you_mean(families))
            yield Report(span, message, fixes=[replacement(span, family) for family in families])


@RULES.rule("build-list-unlisted", Severity.HINT)
def build_list_unlisted(whole: WholeOperator) -> Iterator[Report]:
    """An operator declares a SoC, but the list for that SoC in `build_aclnn.sh` leaves it out.

    The script then never builds it for that SoC. It is meant where the kernel is not ready or not needed there.
    """
    lists, key = whole.build_lists, whole.layout.key
    # A listed folder builds the operators inside it.
    names = {key, *whole.layout.path().split(os.sep)[-2:]}
    for soc in () if lists.faults else whole.operator.configs:
        own = [found for found in lists.lists if found.soc.text == soc]
        if own and all(found.is_whole and names.isdisjoint(name.text for name in found.operators) for found in own):
            yield Report(
                whole.soc_name(soc).span,
                tr("the list for `{}` in `{}` leaves out `{}`", soc, BUILD_LIST_FILE, key),
                [Related(own[0].soc.span, tr("the list for `{}`", soc))],
            )


@RULES.rule("soc-invisible-to-cmake", Severity.WARNING)
def soc_invisible_to_cmake(whole: WholeOperator) -> Iterator[Report]:
    """CMake cannot see that the operator supports a SoC, and so builds no kernel for it.

    Where a SoC has no binary config, the `check_op_supported` of ops-nn, ops-math and ops-cv searches the text of
    `<directory name>_def.cpp` for `.AddConfig("<soc>"` on one line. A name in a variable, a macro or a header, or on
    the next line, is not found. Other repositories are not checked.
    """
    socs = whole.subject.socs
    if not whole.is_main or not whole.project.files.is_folder(whole.layout.path(KERNEL_FOLDER)):
        return
    searched = f"{whole.layout.key}_def.cpp"
    text = whole.editor.source(os.path.join(whole.layout.host, searched)).data
    visible = set(_VISIBLE_TO_CMAKE.findall(text))
    for soc, config in whole.operator.configs.items():
        if soc.encode() in visible or whole.project.files.is_file(whole.binary_config_path(soc)):
            continue
        search = _text_search(whole)
        if search and socs.get(soc) and (soc in socs.listed or not socs.listed):
            where = tr('`.AddConfig("{}"` on one line of `{}`', soc, searched) + (
                "" if text else tr(", which does not exist")
            )
            yield Report(
                config.site.argument,
                tr("no kernel is built for `{}`: without a binary config, CMake looks for {}", soc, where),
                [Related(search, tr("the text search"))],
                _spell_out(whole, soc, config) if text else [],
            )


def _text_search(whole: WholeOperator) -> Span | None:
    path = whole.find_above(BUILD_SCRIPTS_FOLDER, "gen_ops_info.cmake")
    name = b"check_op_supported"
    start = whole.editor.source(path).data.find(name) if path else -1
    return Span(path, start, start + len(name)) if path and start >= 0 else None


def _spell_out(whole: WholeOperator, soc: str, config: Config) -> list[Fix]:
    site, editor = config.site, whole.editor
    if (
        whole.subject.definitions.is_shared(site.span)
        or not editor.is_written_out(site)
        or not site.span.contains(site.argument)
    ):
        return []
    opening = site.argument._replace(start=site.name_span.end)
    return editor.fix(tr('Write `"{}"` in the call', soc), [Edit(opening, f'("{soc}"')], safe=True)


@RULES.rule("readme-denies-soc", Severity.HINT)
def readme_denies_soc(whole: WholeOperator) -> Iterator[Report]:
    """The README's table marks a product as unsupported, but the definition declares its SoC.

    The table is stale, unless the support has not been announced yet. The reverse is normal: the table also covers
    kernels that are published elsewhere.
    """
    by_soc: dict[str, list[SupportRow]] = {}
    for row in read_support_table(whole.project, whole.layout.path("README.md")) if whole.is_main else ():
        by_soc.setdefault(row.soc, []).append(row)
    for soc in whole.operator.configs:
        rows = by_soc.get(soc) or by_soc.get(twin_of(soc) or "") or []
        if rows and not any(row.supported for row in rows):
            yield Report(
                rows[0].mark,
                tr("the README marks {} as unsupported, but the definition declares `{}`", rows[0].product, soc),
                [whole.declared_here(soc)],
                [replacement(rows[0].mark, rows[0].yes)],
            )
