"""Rules about names that are repeated, misspelt or not found."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, nearest
from ascend_analyzers.base.rules import UNRESOLVED, Report, Trait
from ascend_analyzers.hardware.dtypes import FORMATS, similar_dtypes
from ascend_analyzers.operators.definition.methods import METHODS
from ascend_analyzers.operators.definition.subject import RULES, Subject

_MOST_RELATED_GAPS = 5
_COUNTERPARTS = {"ParamType": "AttrType", "AttrType": "ParamType"}


@RULES.rule("duplicate-name", Severity.WARNING, Trait.LOCAL)
def duplicate_name(subject: Subject) -> Iterator[Report]:
    """An input, an output or an attribute is declared twice.

    The second declaration edits the first, so a member that was pasted and not renamed is lost. It is only a hint
    if the repeat changes nothing, or stands in another function. An input and an output may share a name, which
    means in-place, and a later call that only adds to a member is not a second declaration.

    Bad:

        this->Attr("axis").Int();
        this->Attr("axis").Bool();

    Good:

        this->Attr("axis").Int();
        this->Attr("keep_dims").Bool();
    """
    operator, editor = subject.operator, subject.editor
    taken = {tensor.name.text for tensor in operator.tensors} | {attr.name.text for attr in operator.attributes}
    for repeat in operator.redeclarations:
        effect = tr("overwrites the first") if repeat.changes_something else tr("changes nothing")
        fresh = next(name for number in count(2) if (name := f"{repeat.name.text}{number}") not in taken)
        # The name may come from a constant or a loop that both declarations use.
        one_name = repeat.name.span == repeat.first.span
        removal = None if repeat.changes_something else editor.remove_chain(repeat.calls)
        fixes = editor.fix(tr("Remove the repeat"), removal, safe=True) + editor.renames(repeat.name, [fresh])
        yield Report(
            repeat.calls[0].argument if one_name else repeat.name.span,
            tr("{} is declared twice; the second declaration {}", repeat.label, effect),
            [Related(repeat.first.span, tr("the name of both") if one_name else tr("first declared here"))],
            [] if one_name else fixes,
            None if repeat.changes_something and repeat.in_same_function else Severity.HINT,
            "" if repeat.changes_something else f"repeat in {operator.name.text}",
        )


@RULES.rule("unknown-dtype", Severity.ERROR, Trait.LOCAL)
def unknown_dtype(subject: Subject) -> Iterator[Report]:
    """A `DT_` name is not in `ge::DataType`.

    A definition with such a name does not compile. For a dtype that is newer than this release of ascend-lsp, add
    its name to `extra-dtypes`.

    Bad:

        this->Input("x").DataType({ge::DT_BFLOAT16});

    Good:

        this->Input("x").DataType({ge::DT_BF16});
    """
    for name in subject.definitions.unknown_enumerators:
        if name.text.startswith("DT_"):
            suggestions = similar_dtypes(name.text, subject.settings.extra_dtypes)
            fixes = subject.editor.renames(name, suggestions)
            yield Report(name.span, tr("unknown dtype `{}`{}", name.text, did_you_mean(suggestions)), fixes=fixes)


@RULES.rule("unknown-format", Severity.WARNING, Trait.LOCAL)
def unknown_format(subject: Subject) -> Iterator[Report]:
    """A `FORMAT_` name is not in `ge::Format`.

    A definition with such a name does not compile. For a format that is newer than this release of ascend-lsp, add
    its name to `extra-formats`.

    Bad:

        this->Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_NHCW});

    Good:

        this->Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_NHWC});
    """
    for name in subject.definitions.unknown_enumerators:
        if name.text.startswith("FORMAT_"):
            # `FORMAT_NZ` is short for one format and one slip away from others.
            longer = [known for known in FORMATS if known.endswith(name.text.removeprefix("FORMAT"))]
            suggestions = longer[:3] or nearest(name.text, [*FORMATS, *subject.settings.extra_formats])
            fixes = subject.editor.renames(name, suggestions)
            yield Report(name.span, tr("unknown format `{}`{}", name.text, did_you_mean(suggestions)), fixes=fixes)


@RULES.rule("misplaced-method", Severity.WARNING)
def misplaced_method(subject: Subject) -> Iterator[Report]:
    """A method of one builder is called on another, such as a tensor's on an attribute.

    The definition does not compile.

    Bad:

        this->Attr("axis").ParamType(OPTIONAL).Int(1);

    Good:

        this->Attr("axis").AttrType(OPTIONAL).Int(1);
    """
    for name, builder in subject.definitions.misplaced_methods.items():
        owner = next(other for other, methods in METHODS.items() if name.text in methods)
        meant = [_COUNTERPARTS[name.text]] if _COUNTERPARTS.get(name.text) in METHODS[builder] else []
        message = tr("`{}` is a method of `{}`, but is called on `{}`", name.text, owner.value, builder.value)
        yield Report(name.span, message + did_you_mean(meant), fixes=subject.editor.renames(name, meant))


@RULES.extend(UNRESOLVED)
def unresolved(subject: Subject) -> Iterator[Report]:
    definitions, operator = subject.definitions, subject.operator
    reported = {name.span for name in (*definitions.unknown_enumerators, *definitions.misplaced_methods)}
    gaps = [
        gap for gap in dict.fromkeys((*operator.gaps, *operator.possible_socs.values())) if gap.span not in reported
    ]
    if gaps:
        first, *others = gaps
        message = tr("`{}` is only partly checked: {}", subject.operator.name.text, first.reason)
        yield Report(first.span, message, [Related(*gap) for gap in others[:_MOST_RELATED_GAPS]])
