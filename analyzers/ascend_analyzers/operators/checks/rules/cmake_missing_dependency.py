from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.checks.sets import ACROSS, Directory
from ascend_analyzers.operators.repository.inventory import code_root, dependencies_of
from ascend_analyzers.operators.repository.layout import CMAKE_LISTS, find_above
from ascend_analyzers.operators.whole.edits import fix_of, insert_after


@ACROSS.rule("cmake-missing-dependency", Severity.WARNING)
def cmake_missing_dependency(directory: Directory) -> Iterator[Report]:
    """Kernel or tiling code includes a file of another operator, which `DEPENDENCIES` does not reach.

    A build of this operator alone then lacks it. Shared `common` folders need no entry, and nor do repositories whose
    build has no such list.

    Bad:

        // ../cmake/func.cmake
        set(KEYWORDS OPTYPE ACLNNTYPE DEPENDENCIES)
        // ../bar/op_kernel/bar.h
        struct Bar {};
        // op_host/CMakeLists.txt
        add_modules_sources(OPTYPE foo ACLNNTYPE aclnn)
        // op_kernel/foo.h
        #include "../bar/bar.h"

    Good:

        // ../cmake/func.cmake
        set(KEYWORDS OPTYPE ACLNNTYPE DEPENDENCIES)
        // ../bar/op_kernel/bar.h
        struct Bar {};
        // op_host/CMakeLists.txt
        add_modules_sources(OPTYPE foo ACLNNTYPE aclnn DEPENDENCIES bar)
        // op_kernel/foo.h
        #include "../bar/bar.h"
    """
    project, root = directory.project, directory.root
    script = find_above(project, root, "cmake", "func.cmake")
    calls = [call for whole in directory.operators[:1] for call in whole.build.modules_in_force]
    if (
        not calls
        or not script
        or b"DEPENDENCIES" not in project.read(script).data
        or calls[0].values("DEPENDENCIES") is None
    ):
        return
    reached = [root]
    for known in reached:
        reached += [found for found in dependencies_of(project, known) if found not in reached]
    command, own = calls[0].command, project.try_read(os.path.join(root, CMAKE_LISTS))
    added_by_hand = re.findall(rb"\w+", re.sub(rb"#.*", b"", own.data)) if own and b"ASCEND_OP_NAME" in own.data else []
    for code in (directory.kernel, directory.host):
        for inclusion in (inclusion for path in code.paths for inclusion in code.program.headers[path].includes):
            other = inclusion.path and code_root(project, os.path.dirname(inclusion.path))
            name = os.path.basename(other or "")
            if (
                other
                and other not in reached
                and name.encode() not in added_by_hand
                and not re.search(
                    r"common|utils?\b|\binc\b", os.path.relpath(other, os.path.dirname(os.path.dirname(script)))
                )
            ):
                reached.append(other)
                keyword = command.keyword("DEPENDENCIES")
                edit = (
                    insert_after(keyword.span, f" {name}")
                    if keyword
                    else insert_after(
                        command.name.span._replace(end=_closing(project, command.name.span)), f" DEPENDENCIES {name}"
                    )
                )
                message = tr("this includes a file of `{}`, which `DEPENDENCIES` does not reach", name)
                yield Report(
                    inclusion.span,
                    message,
                    [Related(command.name.span, tr("the operator's sources are added here"))],
                    fix_of(tr("Add `{}` to `DEPENDENCIES`", name), [edit]),
                )


def _closing(project: Project, name: Span) -> int:
    """Where the last argument of a command ends."""
    arguments = re.compile(rb"(?:#[^\n]*\n|[^)])*?(?=(?:\s|#[^\n]*\n)*\))").match(
        project.read(name.path).data, name.end
    )
    return arguments.end() if arguments else name.end
