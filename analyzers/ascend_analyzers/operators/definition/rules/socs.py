"""Rules about which SoCs an operator declares."""

from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Fix, Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, quoted
from ascend_analyzers.base.rules import Report, Trait
from ascend_analyzers.base.source import Name
from ascend_analyzers.hardware.socs import NEW_NAMES, same_soc, twin_of
from ascend_analyzers.operators.definition.model import Config
from ascend_analyzers.operators.definition.override import override_with
from ascend_analyzers.operators.definition.subject import RULES, Subject


def _soc_names(subject: Subject) -> list[Name]:
    return [config.soc for config in subject.operator.additions if config.soc]


@RULES.rule("unknown-soc", Severity.ERROR, Trait.LOCAL)
def unknown_soc(subject: Subject) -> Iterator[Report]:
    """`AddConfig` names a SoC that neither CANN nor the repository's build lists.

    The name is only a string, so any spelling compiles. Older generators stop; newer ones log a warning, and the
    intended SoC gets no operator. `AddConfig` takes a family in lower case (`ascend910b`), never a chip
    (`Ascend910B3`). For a SoC that is newer than this release of ascend-lsp, add its name to `extra-socs`.

    Bad:

        this->AICore().AddConfig("ascend910x");

    Good:

        this->AICore().AddConfig("ascend910b");
    """
    for soc in _soc_names(subject):
        if subject.socs.get(soc.text):
            continue
        suggestions = subject.socs.suggestions(soc.text)
        # A near miss of a SoC that is already there is more likely meant as another one.
        suggestions.sort(key=lambda name: name in subject.operator.configs)
        problem = tr("unknown SoC `{}`", soc.text)
        if soc.text.lower() in suggestions:
            problem += tr(": names are matched in lower case")
        elif subject.socs.family_of_chip(soc.text):
            problem += tr(": it names a chip, not a family")
        yield Report(soc.span, problem + did_you_mean(suggestions), fixes=subject.editor.renames(soc, suggestions))


@RULES.rule("renamed-soc", Severity.ERROR, Trait.LOCAL)
def renamed_soc(subject: Subject) -> Iterator[Report]:
    """A SoC has its old name in a repository that builds only the new one.

    No kernel is built for it. `ascend910_95` became `ascend950`, and `mc62cm12a` became `mc62`. The repository's
    list (`ASCEND_ALL_COMPUTE_UNIT` or `SUPPORT_COMPUTE_UNIT_SHORT`) decides which name is right; without a list this
    is a hint. The new name in a repository that lists only the old one is a warning. Declaring both is fine.

    Bad:

        this->AICore().AddConfig("ascend910_95");

    Good:

        this->AICore().AddConfig("ascend950");
    """
    socs, editor = subject.socs, subject.editor
    for soc in _soc_names(subject) if subject.operator.socs_known else ():
        twin, is_old = twin_of(soc.text), soc.text in NEW_NAMES
        if twin is None or twin in subject.operator.configs:
            continue
        if socs.replacement_for(soc.text):
            yield Report(
                soc.span,
                tr(
                    "`{}` is the {} name of `{}`, and this repository builds only `{}`",
                    soc.text,
                    "old" if is_old else "new",
                    twin,
                    twin,
                ),
                [Related(socs.listed[twin], tr("the repository's list of SoCs"))],
                editor.renames(soc, [twin], safe=True),
                None if is_old else Severity.WARNING,
            )
        elif is_old and not socs.listed and soc.text not in socs.configured:
            message = tr("`{}` is the old name of `{}`; only CANN 8.5 and older use it", soc.text, twin)
            yield Report(soc.span, message, fixes=editor.renames(soc, [twin]), severity=Severity.HINT)


@RULES.rule("duplicate-soc", Severity.WARNING, Trait.LOCAL)
def duplicate_soc(subject: Subject) -> Iterator[Report]:
    """`AddConfig` is called twice for one SoC.

    The second call replaces the first config as a whole. Often one of the two was meant for another SoC. Between
    two functions, such as a base class and its heir, this is a hint.

    Bad:

        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910b");

    Good:

        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
    """
    seen: dict[str, Config] = {}
    for config in subject.operator.additions:
        if config.soc is None or config.conditional or config.site.method != "AddConfig":
            continue
        earlier, seen[config.soc.text] = seen.get(config.soc.text), config
        if earlier and earlier.soc:
            # Both calls may take the name from one constant.
            one_name = config.soc.span == earlier.soc.span
            yield Report(
                config.site.argument if one_name else config.soc.span,
                tr("`{}` is added twice; this config replaces the earlier one", config.soc.text),
                [Related(earlier.site.argument if one_name else earlier.soc.span, tr("first added here"))],
                _removal(subject, tr("Remove the earlier call"), earlier, safe=True)
                + _removal(subject, tr("Remove this call"), config),
                None if earlier.function == config.function else Severity.HINT,
            )


def _removal(subject: Subject, title: str, config: Config, *, safe: bool = False) -> list[Fix]:
    edits = subject.editor.remove_call(config.site, config.statement) if subject.has_own_call(config) else None
    return subject.editor.fix(title, edits, safe=safe)


@RULES.rule("soc-dtype-unsupported", Severity.WARNING)
def soc_dtype_unsupported(subject: Subject) -> Iterator[Report]:
    """A SoC's table has a dtype that its hardware lacks.

    The usual cause is one table that several SoCs share; an override on that SoC's config mends it. A kernel that
    only copies or emulates the type can accept it on purpose: `extra-socs` can change what a SoC is taken to lack.
    It is only a hint if that SoC's binary config has no kernel for the dtype, since none is then built.

    Bad:

        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_BF16});
        this->AICore().AddConfig("ascend310p");

    Good:

        this->Input("x").DataType({ge::DT_FLOAT16});
        this->AICore().AddConfig("ascend310p");
    """
    for table in subject.trusted_tables:
        for config in table.configs:
            soc = subject.socs.get(config.soc.text) if config.soc else None
            if soc is None or config.soc is None or not soc.unsupported_dtypes:
                continue
            offending = [
                (merged.tensor, entry)
                for merged, (dtypes, _) in zip(table.tensors, table.cells, strict=True)
                for entry in dtypes.entries
                if entry.text in soc.unsupported_dtypes and merged.tensor.certain
            ]
            if not offending:
                continue
            first, built = offending[0][1], subject.evidence.precompiled_dtypes(soc.name)
            dtypes_named = quoted(dict.fromkeys(entry.text for _, entry in offending))
            tensors_named = quoted(dict.fromkeys(tensor.name.text for tensor, _ in offending))
            edits = override_with(
                subject.editor, table, config, soc.unsupported_dtypes.isdisjoint, subject.settings.limits
            )
            yield Report(
                first.span,
                tr("`{}` has no hardware support for {}, declared for {}", soc.name, dtypes_named, tensors_named),
                [Related(config.soc.span, tr("`{}` is added here", soc.name))],
                subject.editor.fix(tr("Give `{}` its own table without these rows", soc.name), edits),
                Severity.HINT if built is not None and built.isdisjoint(soc.unsupported_dtypes) else None,
            )


@RULES.rule("target-soc-unsupported", Severity.WARNING, Trait.NEEDS_SOC)
def target_soc_unsupported(subject: Subject) -> Iterator[Report]:
    """An AI Core operator has no config for the target SoC.

    It runs only when a target is chosen with `--soc` or the `soc` setting. The examples assume `ascend950`.

    Bad:

        this->AICore().AddConfig("ascend910b");

    Good:

        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend950");
    """
    operator, target = subject.operator, subject.settings.soc
    if not target or not subject.socs.get(target) or not operator.socs_named or operator.cpu_only:
        return
    if not any(same_soc(target, name) for name in (*operator.configs, *filter(None, operator.possible_socs))):
        declared = tr("only {}", quoted(operator.configs)) if operator.configs else tr("no SoC")
        yield Report(
            (operator.class_name or operator.name).span,
            tr("`{}` does not support the target SoC `{}`; it declares {}", operator.name.text, target, declared),
            [Related(soc.span, tr("`{}` is added here", soc.text)) for soc in _soc_names(subject)[-1:]],
        )
