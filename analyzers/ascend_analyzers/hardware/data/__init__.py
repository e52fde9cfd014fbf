"""The data files. `docs/settings.md` says where their facts come from."""

from __future__ import annotations

import json
import pkgutil
from typing import Any


def load(name: str) -> Any:
    return json.loads(pkgutil.get_data(__name__, name) or b"")
