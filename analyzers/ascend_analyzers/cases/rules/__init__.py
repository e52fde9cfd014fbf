"""The rules on test files. Importing a module registers its rules."""

from ascend_analyzers.cases.rules import cells, code, columns, structure, ttk_definition, ttk_syntax
from ascend_analyzers.cases.rules.sets import CODE_RULES, HOST_RULES, TTK_RULES

__all__ = [
    "CODE_RULES",
    "HOST_RULES",
    "TTK_RULES",
    "cells",
    "code",
    "columns",
    "structure",
    "ttk_definition",
    "ttk_syntax",
]
