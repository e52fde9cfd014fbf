from __future__ import annotations

import os
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import walk
from ascend_analyzers.base.rules import Report
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.checks.sets import ACROSS, Directory
from ascend_analyzers.operators.repository.inventory import Role, code_root
from ascend_analyzers.operators.repository.layout import operator_named
from ascend_analyzers.operators.whole.edits import replacement


@ACROSS.rule("cpp-include-missing", Severity.WARNING)
def cpp_include_missing(directory: Directory) -> Iterator[Report]:
    """A relative `#include` leads to no file, although the operator or the one that it names has a file of that name.

    Any other include that is not found is taken to be CANN's, or to be made by the build.

    Bad:

        // op_kernel/arch35/foo_data.h
        struct Data {};
        // op_host/foo_tiling.cpp
        #include "../op_kernel/foo_data.h"

    Good:

        // op_kernel/arch35/foo_data.h
        struct Data {};
        // op_host/foo_tiling.cpp
        #include "../op_kernel/arch35/foo_data.h"
    """
    project = directory.project
    for code in (directory.host, directory.kernel, directory.aclnn):
        for header in (code.program.headers[path] for path in code.paths):
            for name, span, found, is_quoted in header.includes if not header.open_names - {b"__cplusplus"} else ():
                first = name.partition("/")[0]
                starts_at_category = first == os.path.basename(os.path.dirname(directory.root))
                if found or not is_quoted or not (first == ".." or starts_at_category):
                    continue
                named = [operator_named(project, part, directory.root) for part in name.split("/")[:-1] if part != ".."]
                tops = [top for top in named if top and code_root(project, top) == top] or [directory.root]
                paths = [
                    p for top in tops for p in walk(project.files, top) if os.path.basename(p) == os.path.basename(name)
                ]
                if paths:
                    better = os.path.relpath(paths[0], os.path.dirname(header.path)).replace(os.sep, "/")
                    is_clear = len(paths) == 1 and (code.role is not Role.KERNEL or tops == [directory.root])
                    is_clear &= any(named) or name.split("/")[-2] in ("..", *paths[0].split(os.sep))
                    yield Report(
                        span,
                        tr("`{}` leads to no file", name),
                        [Related(Span(paths[0], 0, 0), tr("a file of that name"))],
                        [replacement(span, better)] if is_clear else [],
                    )
