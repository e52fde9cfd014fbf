"""What a CI service recognises a finding by, from one commit to the next."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256

from ascend_analyzers.core.findings import Finding
from ascend_lsp.cli.formats.places import Places

_LINE_NUMBERS = re.compile(r"\blines? \d+(?:(?:, | and | to )\d+)*")


def fingerprints(findings: Sequence[Finding], places: Places) -> Iterator[str]:
    """One for each finding, all different. Position and layout are left out; equal findings are numbered."""
    seen: Counter[bytes] = Counter()
    for finding in findings:
        span = finding.span
        code = b"".join(places.sources(span.path).data[span.start : span.end].split())
        words = "\0".join([finding.rule, places.path(span.path), _LINE_NUMBERS.sub("line", finding.message)])
        identity = words.encode("utf-8", "backslashreplace") + b"\0" + code
        seen[identity] += 1
        yield sha256(b"%d\0%b" % (seen[identity], identity)).hexdigest()[:32]
