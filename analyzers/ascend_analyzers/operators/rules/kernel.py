"""Rules about the kernel's file and its entry function."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity, manual
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted, nearest, quoted
from ascend_analyzers.base.project import walk
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.code.kernel import KernelEntry
from ascend_analyzers.operators.definition.model import Tensor
from ascend_analyzers.operators.repository.layout import kernel_folder, letters_of, snake_case
from ascend_analyzers.operators.whole.alignment import align
from ascend_analyzers.operators.whole.edits import fix_of, insert_after, replacement
from ascend_analyzers.operators.whole.kernel_choice import Uncovered
from ascend_analyzers.operators.whole.operator import RULES, KernelTarget, WholeOperator

Key = TypeVar("Key", bound=Hashable)
_POINTER_AFFIX = re.compile(r"^gm_|_(gm|addr|ptr)$|(?<=[a-z\d])(Gm|GM|Addr|Ptr)$")


def _grouped(targets: Iterable[KernelTarget], key: Callable[[KernelTarget], Key]) -> Iterator[tuple[KernelTarget, str]]:
    """One target for each distinct case, with the SoCs that share it."""
    groups: dict[Key, list[KernelTarget]] = {}
    for target in targets:
        groups.setdefault(key(target), []).append(target)
    return ((group[0], quoted(target.soc for target in group)) for group in groups.values())


def _tensors(target: KernelTarget) -> list[Tensor]:
    return [merged.tensor for merged in target.table.tensors]


def expected_parameters(target: KernelTarget) -> list[str]:
    has_shapes = any("OutputShapeDependOnCompute" in tensor.flags for tensor in _tensors(target))
    return [*(tensor.name.text for tensor in _tensors(target)), *["shape_out"] * has_shapes, "workspace", "tiling"]


def entries_of(target: KernelTarget) -> list[KernelEntry]:
    return [entry for entry in target.file.entries if entry.name.text == target.entry_name] if target.file else []


def kernel_sources(whole: WholeOperator) -> list[str]:
    """The sources in the kernel folder. Where that also holds host code, only those with an entry."""
    project, layout = whole.project, whole.layout
    folder = kernel_folder(project, layout.path())
    paths = [path for path in walk(project.files, folder) if path.endswith(".cpp")]
    if folder != layout.path():
        return paths
    return [path for path in paths if (source := project.peek(path)) and b"__global__" in source.data]


@RULES.rule("kernel-file-missing", Severity.WARNING)
def kernel_file_missing(whole: WholeOperator) -> Iterator[Report]:
    """The file that the build takes a SoC's kernel from does not exist, though CMake names it or there are others.

    The build makes no kernel, and CANN's current project template stops. The file is the `KERNEL_SRC` or
    `KERNEL_FILE` that CMake gives, else `opFile.value`, else the operator's type in snake case. It is meant where
    that SoC's kernel is not published.
    """
    if not whole.operator.registered:
        return
    for soc, choice in whole.kernel_choices.items():
        if isinstance(choice, Uncovered):
            message = tr("no `npu_op_kernel_sources` of `{}` has `{}` in its `COMPUTE_UNIT`", whole.type, soc)
            yield Report(whole.soc_name(soc).span, message, [Related(choice.span, tr("the SoCs that have a kernel"))])
    missing = [target for target in whole.kernels if target.file is None]
    sources = kernel_sources(whole) if missing else []
    taken = {f"{snake_case(name)}.cpp" for name, _ in whole.neighbours}
    for target, socs in _grouped(missing, lambda target: (target.path, target.chosen_at)):
        if not sources and not target.cmake_base:
            continue
        base = target.cmake_base or kernel_folder(whole.project, whole.layout.path())
        names = {_stem_from(base, path): path for path in sources if os.path.basename(path) not in taken}
        closest = [name for name, path in names.items() if os.path.basename(path) == os.path.basename(target.path)][:1]
        if names and not closest:
            closest = nearest(_stem_from(base, target.path), names, always=not whole.neighbours)[:1]
        yield Report(
            target.chosen_at or whole.soc_name(target.soc).span,
            tr("the kernel for {} is taken from `{}`, which does not exist", socs, whole.layout.relative(target.path)),
            [
                *(Related(_entry_line(whole, names[name]), tr("there is `{}.cpp`", name)) for name in closest),
                *([whole.declared_here(target.soc)] if target.cmake_base else []),
            ],
            [fix for name in closest for fix in _choose_file(whole, target, name)],
        )


def _stem_from(folder: str, path: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/").removesuffix(".cpp")


def _entry_line(whole: WholeOperator, path: str) -> Span:
    source = whole.editor.source(path)
    return source.line_span(source.line_of(max(0, source.data.find(b"__global__"))))


def _choose_file(whole: WholeOperator, target: KernelTarget, name: str) -> list[Fix]:
    editor, config, title = whole.editor, target.config, tr("Set `opFile` to `{}`", name)
    if target.cmake_base and target.chosen_at:
        return [replacement(target.chosen_at, f"{name}.cpp")]
    if "/" in name:
        return []
    if target.chosen_at:
        return fix_of(
            title, [Edit(target.chosen_at, f'"{name}"')] if editor.text(target.chosen_at)[:1] == '"' else None
        )
    if config.statement is None or not editor.is_written_out(config.site):
        return []
    variable = re.sub(r"\W", "_", target.soc) + "KernelConfig"
    start = f" = {editor.text(config.argument)}" if config.argument else f'("{target.soc}")'
    lines = [f"OpAICoreConfig {variable}{start};", f'{variable}.ExtendCfgInfo("opFile.value", "{name}");']
    use = Edit(config.argument, variable) if config.argument else insert_after(config.site.argument, f", {variable}")
    declaration = editor.insert_statements(config.statement, lines)
    return fix_of(tr("{} for `{}`", title, target.soc), declaration and [*declaration, use])


def lacks_entry(target: KernelTarget) -> bool:
    """Whether all the file's entries can be seen, and none has the name."""
    file = target.file
    return bool(file and file.entries and not file.may_have_more and not entries_of(target))


@RULES.rule("kernel-entry-name", Severity.ERROR)
def kernel_entry_name(whole: WholeOperator) -> Iterator[Report]:
    """The kernel file has `__global__` functions, but none with the name that the build calls.

    The kernel build fails. The name is `opInterface.value`, or else the operator's type in snake case: `FooV2` gives
    `foo_v2`, and `Foo3DBar` gives `foo3_d_bar`.
    """
    for target, socs in _grouped(whole.kernels, lambda target: (target.path, target.entry_name)):
        if not target.file or not lacks_entry(target):
            continue
        names = [entry.name for entry in target.file.entries]
        closest = nearest(target.entry_name, [name.text for name in names], always=True)[0]
        spans = [name.span for name in names if name.text == closest]
        option = target.config.option("opInterface.value")
        yield Report(
            spans[0],
            tr("the kernel entry is `{}`, but the build for {} calls `{}`", closest, socs, target.entry_name),
            [
                Related(option.site.argument, tr("the name is set here"))
                if option and option.site
                else whole.declared_here()
            ],
            manual(
                fix_of(tr("Change to `{}`", target.entry_name), [Edit(span, target.entry_name) for span in spans]),
                when=letters_of(closest) in map(letters_of, whole.stray_prototypes),
            ),
        )


def _comparable(whole: WholeOperator) -> Iterator[tuple[KernelTarget, str]]:
    targets = (t for t in whole.kernels if entries_of(t) and _tensors(t) and all(x.certain for x in _tensors(t)))
    return _grouped(targets, lambda target: (target.path, target.entry_name, tuple(expected_parameters(target))))


@RULES.rule("kernel-arity", Severity.ERROR)
def kernel_arity(whole: WholeOperator) -> Iterator[Report]:
    """The kernel's entry function does not have the number of parameters that the definition implies.

    The kernel build fails. The parameters are all inputs, optional ones too; all outputs; one more if the shape of
    any output depends on the computation; then the workspace and the tiling data. Their names are free.
    """
    for target, socs in _comparable(whole):
        entries, expected = entries_of(target), expected_parameters(target)
        if any(entry.parameters is None or len(entry.parameters) == len(expected) for entry in entries):
            continue
        if target.file and not target.file.may_have_more:
            entry = entries[0]
            yield Report(
                entry.name.span,
                tr(
                    "`{}` has {}, but the definition implies {} for {}: ({})",
                    target.entry_name,
                    counted(len(entry.parameters or ()), "parameter"),
                    len(expected),
                    socs,
                    ", ".join(expected),
                ),
                [Related(tensor.name.span, tensor.label) for tensor in _unmatched(target, entry)]
                or [whole.declared_here()],
                fix_of(tr("Use the definition's signature"), _signature(whole, entry, expected)),
            )


def _stem(name: str) -> str:
    return letters_of(_POINTER_AFFIX.sub("", name))


def _unmatched(target: KernelTarget, entry: KernelEntry) -> list[Tensor]:
    """The tensors that the entry seems to lack, if it uses the definition's names for the others."""
    names = {_stem(parameter.text) for parameter in entry.parameters or ()}
    lacking = [tensor for tensor in _tensors(target) if _stem(tensor.name.text) not in names]
    return lacking if len(lacking) == len(expected_parameters(target)) - len(entry.parameters or ()) else []


def _signature(whole: WholeOperator, entry: KernelEntry, expected: list[str]) -> list[Edit]:
    """A parameter that is already there keeps its type and its name, which the body uses."""
    names, declarations = [parameter.text for parameter in entry.parameters or ()], entry.declarations
    written = [whole.editor.text(span) for span in declarations] or [f"GM_ADDR {name}" for name in names]
    given, stems = [_stem(name) for name in names], [_stem(name) for name in expected]
    if len(given) >= 2 and set(given[-2:]).isdisjoint(stems):
        given[-2:] = stems[-2:]
    kept = dict(align(stems, given).pairs)
    items = []
    for position, name in enumerate(expected):
        if position in kept:
            items.append(written[kept[position]])
        else:
            names.append(f"{name}_out" if name in names else name)
            items.append(f"GM_ADDR {names[-1]}")
    if not declarations:
        return [Edit(entry.parameter_list, f"({', '.join(items)})")]
    # What stands between two parameters, such as a line end or a comment, stays after the first of them.
    gaps = [whole.editor.text(Span(a.path, a.end, b.start)) for a, b in pairwise(declarations)]
    after = {position: gaps[old] for position, old in kept.items() if old < len(gaps)}
    text = "".join(item + after.get(position, ", ") for position, item in enumerate(items[:-1])) + items[-1]
    return [Edit(declarations[0]._replace(end=declarations[-1].end), text)]


@RULES.rule("kernel-param-order", Severity.WARNING)
def kernel_param_order(whole: WholeOperator) -> Iterator[Report]:
    """The kernel's parameters carry the definition's names, but in another order.

    Arguments are passed by position, so the kernel takes one tensor for another. Names are compared without case,
    underscores, or an affix such as `_gm`. It is harmless only if the kernel, or every caller, makes up for it.
    """
    for target, _ in _comparable(whole):
        expected = expected_parameters(target)
        stems = [_stem(name) for name in expected]
        for entry in entries_of(target):
            parameters = entry.parameters or ()
            given = [_stem(parameter.text) for parameter in parameters]
            if len(given) != len(stems):
                continue
            displaced = [i for i, name in enumerate(given) if name != stems[i] and name in stems and stems[i] in given]
            # Names that are merely shifted, as when `x1, x2` are called `x0, x1`, are not an exchange.
            if not displaced or sorted(given[i] for i in displaced) != sorted(stems[i] for i in displaced):
                continue
            tensors = _tensors(target)
            places = entry.declarations
            edits = [
                Edit(places[i], next(whole.editor.text(places[j]) for j in displaced if given[j] == stems[i]))
                for i in (displaced if places else ())
            ]
            are_distinct = len({edit.text for edit in edits}) == len(edits)
            yield Report(
                parameters[displaced[0]].span,
                tr(
                    "`{}` takes {} where it is passed {}",
                    target.entry_name,
                    quoted(parameters[i].text for i in displaced),
                    quoted(expected[i] for i in displaced),
                ),
                [
                    Related(tensors[i].name.span, tr("parameter {} is {}", i + 1, tensors[i].label))
                    for i in displaced
                    if i < len(tensors)
                ]
                or [whole.declared_here()],
                manual(fix_of(tr("Reorder the parameters"), edits if are_distinct else None)),
            )
