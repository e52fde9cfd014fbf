"""The HTML report: one file that needs no network, and whose policy lets nothing run but its own scripts."""

from __future__ import annotations

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from ascend_analyzers.stats.packing import pack
from ascend_analyzers.stats.sheets import Sheet, ShowPath

_SCRIPTS = ("elements", "graph", "views", "layout", "canvas", "charts", "panels", "page")
_LAYOUT_LIBRARY = "dagre-3.1.5.min.js"


def html_report(sheets: Sequence[Sheet], remarks: Sequence[str], show_path: ShowPath) -> str:
    """The page is ASCII, so no encoding that it is saved or sent in can break its hashes."""
    style = _asset("page.css")
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    layout = f"/*\n{_asset('dagre-LICENSE.txt')}*/\n{_asset(_LAYOUT_LIBRARY)}\n{_asset('worker.js')}"
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; worker-src blob:; "
        "base-uri 'none'; form-action 'none'"
    )
    title = html.escape(f"{sheets[0].graph.name}: graph statistics").encode("ascii", "xmlcharrefreplace").decode()
    graphs = json.dumps([_entry(sheet, remarks, show_path) for sheet in sheets]).replace("<", r"\u003c")
    page = Template(_asset("page.html"))
    return page.substitute(policy=policy, title=title, style=style, graphs=graphs, layout=layout, script=script)


def _entry(sheet: Sheet, remarks: Sequence[str], show_path: ShowPath) -> dict[str, object]:
    graph, packed = sheet.graph, pack(sheet.graph.nodes())
    return {
        "name": sheet.title,
        "choice": f"{sheet.title} ({graph.kind}, {show_path(graph.path)})",
        "origin": "; ".join(sheet.origins(show_path)),
        "notes": [*sheet.notes, *remarks],
        "columns": sheet.columns,
        "sections": [{"title": title, "rows": [row._asdict() for row in rows]} for title, rows in sheet.sections],
        "header": packed.header | {"batches": graph.report.get("batchCount", 1)},
        "nodes": packed.base64,
    }


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
