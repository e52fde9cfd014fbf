from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.checks.sets import INTERFACES, Directory
from ascend_analyzers.operators.code.accesses import Use
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.whole.edits import replacement


@INTERFACES.rule("host-optional-by-position", Severity.INFO)
def host_optional_by_position(directory: Directory) -> Iterator[Report]:
    """An optional input that has others after it is read by its position among the inputs that are present.

    When it is left out, `GetInputShape` gives the next input, and not null. `GetOptionalInputShape` counts as the
    definition does.

    Bad:

        // op_host/foo_def.cpp
        this->Input("mask").ParamType(OPTIONAL).DataType({ge::DT_BOOL});
        this->Input("x").DataType({ge::DT_FLOAT});
        // op_host/foo_tiling.cpp
        bool HasMask(gert::TilingContext* context) { return context->GetInputShape(0) != nullptr; }

    Good:

        // op_host/foo_def.cpp
        this->Input("mask").ParamType(OPTIONAL).DataType({ge::DT_BOOL});
        this->Input("x").DataType({ge::DT_FLOAT});
        // op_host/foo_tiling.cpp
        bool HasMask(gert::TilingContext* context) { return context->GetOptionalInputShape(0) != nullptr; }
    """
    for whole in directory.operators:
        inputs = whole.signature[Side.INPUT]
        for use in whole.host.uses if any(slot.presence == "optional" for slot in inputs[:-1]) else ():
            if (
                use.call.text not in ("GetInputShape", "GetInputDesc", "GetInputTensor")
                or not 0 <= use.value < len(inputs) - 1
            ):
                continue
            slot, following = inputs[use.value : use.value + 2]
            # Code for the calls without it means the next one.
            named = letters_of(use.constant.name) if use.constant else ""
            is_meant = letters_of(following.name.text) in named and letters_of(slot.name.text) not in named
            if slot.presence == "optional" and not is_meant and not _is_known_to_be_there(use):
                better = use.call.text.replace("Get", "GetOptional")
                message = tr(
                    "`{}` reads the optional {} by position, and so gives `{}` when that is left out",
                    use.call.text,
                    slot.label,
                    following.name.text,
                )
                fixes = [replacement(use.method, better)] if use.scope.is_written(use.call) else []
                yield Report(
                    use.method, message, [Related(slot.name.span, tr("it is optional"))], fixes, mistake=slot.label
                )


def _is_known_to_be_there(use: Use) -> bool:
    """Any branch around it may be the one for calls that have the input."""
    if use.scope.function is None:
        return True
    return any(
        outer.kind in ("if", "choice") and not outer.parts[0].holds(use.call)
        for outer in use.scope.body.around(use.call)
    )
