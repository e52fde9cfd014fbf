"""Rules about `OpAICoreConfig`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Fix, Related, Severity, manual
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import did_you_mean, nearest, quoted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.definition.methods import FLAG_KEYS
from ascend_analyzers.operators.definition.model import Config, UnusedConfig
from ascend_analyzers.operators.definition.subject import RULES, Subject
from ascend_analyzers.operators.definition.tables import Table

_DYNAMIC_SHAPE = "DynamicShapeSupportFlag"


@RULES.rule("config-not-dynamic", Severity.WARNING)
def config_not_dynamic(subject: Subject) -> Iterator[Report]:
    """A default-constructed config is added without `DynamicShapeSupportFlag(true)`.

    Such a config has no flags at all, unlike one built from a SoC name. The kernel build of ops-nn, ops-math and
    ops-cv skips operators without this flag; other builds may not.

    Bad:

        OpAICoreConfig config;
        this->AICore().AddConfig("ascend910b", config);

    Good:

        OpAICoreConfig config;
        config.DynamicShapeSupportFlag(true);
        this->AICore().AddConfig("ascend910b", config);
    """
    for soc, config in subject.operator.configs.items() if subject.operator.complete else ():
        flag = config.option(FLAG_KEYS[_DYNAMIC_SHAPE])
        if config.certain and not config.preset and (flag is None or flag.value == "false"):
            yield Report(
                config.argument or config.site.argument,
                tr(
                    "the config for `{}` lacks `{}(true)`, so the kernel build may skip the operator",
                    soc,
                    _DYNAMIC_SHAPE,
                ),
                [Related(flag.site.argument, tr("turned off here"))] if flag and flag.site else [],
                _enable_dynamic_shapes(subject, config),
            )


def _enable_dynamic_shapes(subject: Subject, config: Config) -> list[Fix]:
    editor, flag = subject.editor, config.option(FLAG_KEYS[_DYNAMIC_SHAPE])
    title = tr("Set `{}(true)`", _DYNAMIC_SHAPE)
    if flag and flag.site:
        true = "true" if flag.site.method == _DYNAMIC_SHAPE else '"true"'
        return editor.fix(title, editor.replace_argument(flag.site, true))
    variable = editor.text(config.argument) if config.argument else ""
    if not variable.isidentifier() or not config.statement or editor.may_be_const(variable, config.statement):
        return []
    return editor.fix(title, editor.insert_statements(config.statement, [f"{variable}.{_DYNAMIC_SHAPE}(true);"]))


@RULES.rule("config-unused", Severity.HINT)
def config_unused(subject: Subject) -> Iterator[Report]:
    """A config never reaches `AddConfig`, or is changed after the last call that takes it.

    `AddConfig` copies the config, so later changes are lost. This is a warning if they include tensors or `opFile`.
    A config that only repeats the defaults is not reported.

    Bad:

        OpAICoreConfig config("ascend950");
        config.DynamicFormatFlag(false);
        this->AICore().AddConfig("ascend950");

    Good:

        OpAICoreConfig config("ascend950");
        config.DynamicFormatFlag(false);
        this->AICore().AddConfig("ascend950", config);
    """
    for unused in subject.operator.unused_configs if subject.operator.complete else ():
        name = unused.variable
        matters = unused.holds_tensors or unused.sets_kernel_file
        lost = (
            tr("its tensors are")
            if unused.holds_tensors
            else tr("its `opFile` is")
            if matters
            else tr("its settings are")
        )
        severity = Severity.WARNING if matters else None
        if unused.was_added:
            message = tr("`{}` is changed after it was last added or copied, so the change is lost", name.text)
            related = [Related(name.span, tr("declared here"))]
            yield Report(unused.lost_calls[0].name_span, message, related, _pass_it(subject, unused), severity)
        else:
            message = tr("`{}` is never passed to `AddConfig`", name.text) + tr(", so {} lost", lost) * bool(
                unused.lost_calls
            )
            related = [
                Related(c.site.name_span, tr("this call uses the default config")) for c in _takers(subject, unused)
            ]
            yield Report(name.span, message, related, _pass_it(subject, unused), severity)


def _takers(subject: Subject, unused: UnusedConfig) -> list[Config]:
    """The calls without a config that come after the variable's last change, in its function."""
    if not unused.lost_calls:
        return []
    editor, last = subject.editor, unused.lost_calls[-1].span
    return [
        config
        for config in subject.operator.configs.values()
        if config.argument is None and config.function == unused.function and config.site.span > last
        if editor.is_written_out(config.site) and editor.is_visible(unused.variable.span, config.site.span)
    ]


def _pass_it(subject: Subject, unused: UnusedConfig) -> list[Fix]:
    variable, socs_by_call = unused.variable.text, defaultdict(list)
    for config in _takers(subject, unused):
        socs_by_call[config.site.argument].append(config.soc.text if config.soc else "?")
    choices = [[call] for call in socs_by_call]
    fixes = []
    for calls in [list(socs_by_call), *choices] if len(choices) > 1 else choices:
        title = tr("Pass `{}` for {}", variable, quoted(soc for call in calls for soc in socs_by_call[call]))
        fixes += subject.editor.fix(title, [Edit(call._replace(start=call.end), f", {variable}") for call in calls])
    # Its kernel file may not exist.
    return manual(fixes, when=unused.sets_kernel_file)


def _on(table: Table) -> str:
    return tr("the config for {}", quoted(table.socs)) if table.socs else tr("a config")


@RULES.rule("config-unknown-param", Severity.WARNING)
def config_unknown_param(subject: Subject) -> Iterator[Report]:
    """A config names a tensor that the operator does not have.

    It overrides nothing: CANN appends it as a new tensor, without a message. An operator that declares all its
    tensors on configs is not reported.

    Bad:

        this->Input("x").DataType({ge::DT_FLOAT});
        OpAICoreConfig config("ascend950");
        config.Input("x1").DataType({ge::DT_BF16});
        this->AICore().AddConfig("ascend950", config);

    Good:

        this->Input("x").DataType({ge::DT_FLOAT});
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_BF16});
        this->AICore().AddConfig("ascend950", config);
    """
    own = subject.operator.tensors
    for table in subject.trusted_tables if own else ():
        overrides = table.configs[0].tensors if table.configs else ()
        for tensor in overrides:
            names = [other.name for other in own if other.direction is tensor.direction]
            if any(name.text == tensor.name.text for name in names):
                continue
            overridden = {other.name.text for other in overrides if other.direction is tensor.direction}
            free = {name.text: name for name in names if name.text not in overridden}
            suggestions = nearest(tensor.name.text, free, always=True)
            yield Report(
                tensor.name.span,
                tr("{} names {}, which the operator lacks, so it is appended", _on(table), tensor.label)
                + did_you_mean(suggestions),
                [Related(free[name].span, tr("`{}` is not overridden", name)) for name in suggestions],
                subject.editor.renames(tensor.name, suggestions),
            )


@RULES.rule("config-param-type", Severity.HINT)
def config_param_type(subject: Subject) -> Iterator[Report]:
    """A config's tensor has another `ParamType` than the operator's.

    The config's tensor replaces the operator's, so leaving `ParamType` out makes an optional tensor required on that
    SoC. A stated difference is usually meant.

    Bad:

        this->Input("x").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_BF16});
        this->AICore().AddConfig("ascend950", config);

    Good:

        this->Input("x").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        OpAICoreConfig config("ascend950");
        config.Input("x").ParamType(OPTIONAL).DataType({ge::DT_BF16});
        this->AICore().AddConfig("ascend950", config);
    """
    editor = subject.editor
    for table in subject.trusted_tables:
        for merged in table.tensors:
            tensor, own = merged.tensor, merged.replaced
            if own is None or not tensor.certain or own.param_type == tensor.param_type:
                continue
            stated, declared = tensor.call("ParamType"), own.call("ParamType")
            if stated:
                span, edits = stated.argument, editor.replace_argument(stated, own.param_type)
            else:
                span, edits = tensor.name.span, editor.insert_call(tensor.calls[0], f"ParamType({own.param_type})")
            how = "makes" if stated else tr("omits `ParamType` and so makes")
            yield Report(
                span,
                tr(
                    "{} {} {} {}, but the operator makes it {}",
                    _on(table),
                    how,
                    tensor.label,
                    tensor.param_type,
                    own.param_type,
                ),
                [Related(declared.argument if declared else own.name.span, tr("{} here", own.param_type))],
                manual(editor.fix(tr("Make it {} here too", own.param_type), edits)),
                mistake=f"stated for {table.socs}" if stated else "",
            )
