"""Rules about the IR prototype as a whole, and about its dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity, manual
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, nearest, quoted
from ascend_analyzers.base.rules import REGISTRY, Report
from ascend_analyzers.base.settings import Settings
from ascend_analyzers.base.source import Name
from ascend_analyzers.hardware.dtypes import DTYPES, similar_dtypes
from ascend_analyzers.operators.companions.ir_types import DTYPE_ALIASES, NAMED_SETS
from ascend_analyzers.operators.companions.prototype import IrTypes, Prototype
from ascend_analyzers.operators.definition.model import Tensor
from ascend_analyzers.operators.definition.tables import Table
from ascend_analyzers.operators.rules.prototype_members import paired
from ascend_analyzers.operators.whole.edits import fix_of, insert_after, replacement
from ascend_analyzers.operators.whole.operator import RULES, WholeOperator

UNKNOWN_DTYPE = REGISTRY["unknown-dtype"]
# A kernel handles a quantised type as the integer that stores it.
_STORED_AS = {f"DT_Q{name}": f"DT_{name}" for name in ("INT8", "INT16", "INT32", "UINT8", "UINT16")}
_PLACEHOLDERS = ("DT_MAX", "DT_UNDEFINED")


@RULES.rule("proto-op-type", Severity.WARNING)
def proto_op_type(whole: WholeOperator) -> Iterator[Report]:
    """The operator's IR header has no `REG_OP` for the type that `OP_ADD` registers.

    The header then declares another operator, and this one has no IR. It is meant where a kernel backs a public
    operator of another name.
    """
    strays = whole.stray_prototypes
    if not strays or not whole.is_main or any(file.faults for file in whole.prototype_files):
        return
    prototype = strays[nearest(whole.type, strays, always=True)[0]]
    names = filter(None, (prototype.name, prototype.closing_name))
    yield Report(
        prototype.name.span,
        tr("the IR declares `{}`, but the definition registers `{}`", prototype.name.text, whole.type),
        [whole.declared_here()],
        manual([Fix(tr("Change to `{}`", whole.type), tuple(Edit(name.span, whole.type) for name in names))]),
    )


def misspelt_dtypes(prototypes: Iterable[Prototype], settings: Settings) -> Iterator[Report]:
    for prototype in prototypes:
        lists = [*prototype.type_symbols.values(), *(member.types for member in prototype.members if member.types)]
        for name in dict.fromkeys(name for types in lists for name in types.listed):
            if not _is_known(name.text, settings):
                suggestions = similar_dtypes(name.text, settings.extra_dtypes)
                message = tr(
                    "unknown dtype `{}` in the IR of `{}`{}", name.text, prototype.name.text, did_you_mean(suggestions)
                )
                fixes = [replacement(name.span, dtype) for dtype in suggestions]
                yield Report(name.span, message, fixes=fixes, severity=Severity.WARNING)


def _is_known(dtype: str, settings: Settings) -> bool:
    return dtype in DTYPES or dtype in DTYPE_ALIASES or dtype in settings.extra_dtypes


@RULES.extend(UNKNOWN_DTYPE)
def unknown_dtype_in_ir(whole: WholeOperator) -> Iterator[Report]:
    return misspelt_dtypes((p for file in whole.prototype_files for p in file.prototypes), whole.project.settings)


@RULES.rule("proto-dtype", Severity.INFO)
def proto_dtype(whole: WholeOperator) -> Iterator[Report]:
    """The definition accepts a dtype that the IR does not list for that tensor.

    The published IR is out of date. The reverse is normal, since the IR also covers other engines and SoCs.
    """
    # Tensors that lack the same dtypes usually do so for one reason.
    groups: dict[tuple[str, ...], list[tuple[Tensor, IrTypes, Name]]] = {}
    for slot, member in paired(whole):
        if member.types is None or not member.types.known or not isinstance(slot.member, Tensor):
            continue
        accepted, declared = accepted_dtypes(member.types, whole.project.settings), declared_dtypes(whole, slot.member)
        if missing := tuple(dtype for dtype in declared if dtype not in accepted and dtype in DTYPES):
            groups.setdefault(missing, []).append((slot.member, member.types, declared[missing[0]]))
    for missing, found in groups.items():
        lists = list(dict.fromkeys(types for _, types, _ in found))
        yield Report(
            lists[0].span,
            tr(
                "the IR does not list {}, which the definition accepts for {}",
                quoted(missing),
                quoted(dict.fromkeys((tensor.name.text for tensor, _, _ in found))),
            ),
            [
                Related(found[0][2].span, tr("`{}` is accepted here", missing[0])),
                *(Related(types.span, tr("not listed here either")) for types in lists[1:]),
            ],
            fix_of(tr("Add {} to the IR", quoted(missing)), [extend_types(whole, types, missing) for types in lists]),
        )


def accepted_dtypes(types: IrTypes, settings: Settings) -> set[str]:
    names = {dtype for name in types.named_sets for dtype in NAMED_SETS[name]}
    for name in types.listed:
        # A misspelling is another rule's finding.
        names.update(
            [DTYPE_ALIASES.get(name.text, name.text)] if _is_known(name.text, settings) else similar_dtypes(name.text)
        )
    return names | {_STORED_AS[name] for name in names if name in _STORED_AS} | set(_PLACEHOLDERS)


def declared_dtypes(whole: WholeOperator, tensor: Tensor) -> dict[str, Name]:
    declared: dict[str, Name] = {}
    for table in whole.subject.trusted_tables:
        for entry in dtypes_in(table, tensor):
            declared.setdefault(entry.text, entry)
    return declared


def dtypes_in(table: Table, tensor: Tensor) -> list[Name]:
    pairs = zip(table.tensors, table.cells, strict=True)
    own = (dtypes for merged, (dtypes, _) in pairs if merged.tensor.certain and merged.tensor.label == tensor.label)
    return [entry for dtypes in own for entry in dtypes.entries]


def extend_types(whole: WholeOperator, types: IrTypes, missing: Sequence[str]) -> Edit:
    written = whole.editor.text(types.span)
    if types.listed and "{" in written and types.span.contains(types.listed[-1].span):
        prefix = "ge::" if "ge::DT_" in written else ""
        return insert_after(types.listed[-1].span, "".join(f", {prefix}{dtype}" for dtype in missing))
    from_sets = [dtype for name in types.named_sets for dtype in NAMED_SETS[name]]
    dtypes = [*(name.text for name in types.listed), *from_sets, *missing]
    return Edit(types.span, f"TensorType({{{', '.join(dtypes)}}})")
