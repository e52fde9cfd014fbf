from tests.cli.conftest import cli
from tests.lsp.conftest import editor, running_editors

__all__ = ["cli", "editor", "running_editors"]
