from __future__ import annotations

from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import type_name
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.checks.sets import INTERFACES, Directory, at, rewrite
from ascend_analyzers.operators.code.launches import AI_CORE, launches

_REALS = ("float", "double")


@INTERFACES.rule("aclnn-attr-type", Severity.WARNING)
def aclnn_attr_type(directory: Directory) -> Iterator[Report]:
    """Host code reads an attribute as another type than the launcher puts into `OP_ATTR`.

    The launcher stores a `double` as eight bytes and a `float` as four, and the accessor is an unchecked cast.

    Bad:

        // op_host/foo_def.cpp
        this->Input("x").DataType({ge::DT_FLOAT});
        this->Attr("gain").Float();
        // op_host/foo_tiling.cpp
        float Gain(const gert::RuntimeAttrs* attrs) { return *attrs->GetAttrPointer<float>(0); }
        // op_api/foo.cpp
        void Launch(const aclTensor* x, double gain) { ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x), OP_ATTR(gain)); }

    Good:

        // op_host/foo_def.cpp
        this->Input("x").DataType({ge::DT_FLOAT});
        this->Attr("gain").Float();
        // op_host/foo_tiling.cpp
        float Gain(const gert::RuntimeAttrs* attrs) { return *attrs->GetAttrPointer<float>(0); }
        // op_api/foo.cpp
        void Launch(const aclTensor* x, float gain) { ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x), OP_ATTR(gain)); }
    """
    for whole in directory.operators if directory.aclnn.paths else ():
        slots = whole.signature[Side.ATTRIBUTE]
        for launch in launches(directory.aclnn, whole.type, [AI_CORE]) if slots else ():
            scope, given = launch.scope, launch.arguments(Side.ATTRIBUTE)
            for slot, argument in zip(slots, given, strict=False) if len(given) <= len(slots) else ():
                passed = type_name(scope.type_of(argument))
                uses = (
                    [u for u in whole.host.uses if u.side is Side.ATTRIBUTE and u.value == slot.position]
                    if passed in _REALS
                    else []
                )
                read = {use: "float" if use.read_as == "GetFloat" else type_name(use.read_as) for use in uses}
                for use in (
                    use
                    for use in uses
                    if read[use] in _REALS and passed not in read.values() and not use.is_only_tested
                ):
                    message = tr("{} is read as `{}`, but the launcher passes a `{}`", slot.label, read[use], passed)
                    fixes = rewrite(scope, argument, f"static_cast<{read[use]}>({scope.text(argument)})")
                    yield Report(use.method, message, [at(scope, argument, tr("it is passed here"))], fixes)
