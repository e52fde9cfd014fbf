"""The code that loads one host test CSV. It, not the definition, decides what a column means."""

from __future__ import annotations

import os
import re
from functools import cached_property

from msgspec import Struct

from ascend_analyzers.base.project import Project, walk
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.cases.driver_calls import Call, Side, Slot
from ascend_analyzers.operators.cases.harness import Code, Read, Width, read_code
from ascend_analyzers.operators.cases.places import Stage, host_tests_folder, stage_of
from ascend_analyzers.operators.cases.vocabulary import CASE_NAME, RESULT, RESULT_COLUMNS
from ascend_analyzers.operators.repository.layout import is_driver, is_param_header

_STAGE_WORDS = {Stage.TILING: "tiling", Stage.SHAPE: "shape", Stage.DTYPE: "dtype|datatype"}
_TENSOR_SIDES: tuple[Side, ...] = ("input", "output")


class Suite(Struct, frozen=True, dict=True):
    driver: Code | None
    # The driver and its headers.
    files: list[Code]
    # The struct that rows become, and then its bases. Empty if it is not known.
    chain: list[str]

    @cached_property
    def all_reads(self) -> list[Read]:
        """Those of the bases come first, as they run."""
        reads = [read for code in self.files for read in code.reads]
        return [read for struct in reversed(self.chain) for read in reads if read.struct == struct]

    @cached_property
    def reads(self) -> dict[str, Read]:
        """For each column, the read that says most about it."""
        found: dict[str, Read] = {}
        for read in self.all_reads:
            if read.column not in found or found[read.column].role == "text":
                found[read.column] = read
        return found

    def reads_of(self, slot: Slot) -> list[Read]:
        return [read for member in sorted(slot.members) for read in self._by_member.get(member, ())]

    @cached_property
    def _by_member(self) -> dict[str, list[Read]]:
        found: dict[str, list[Read]] = {}
        for read in self.all_reads:
            found.setdefault(read.member, []).append(read)
        return found

    @property
    def place(self) -> Span:
        """Where the struct is named. It must be known."""
        return next(code.structs[self.chain[0]][1] for code in self.files if self.chain[0] in code.structs)

    @cached_property
    def _has_shared_base(self) -> bool:
        """The loader's own base reads `case_name` and `expectResult`."""
        return not self.chain or not any(self.chain[-1] in code.structs for code in self.files)

    @cached_property
    def name_column(self) -> str | None:
        """None unless GoogleTest takes a cell for the name of the case, as it stands."""
        if self.driver and self.driver.loads and not self.has("names-cases"):
            return None
        own = [read.column for read in self.all_reads if read.member == CASE_NAME]
        return own[-1] if own else CASE_NAME if self._has_shared_base else None

    @cached_property
    def result_columns(self) -> tuple[str, ...]:
        """Those in which `SUCCESS` expects success."""
        own = tuple(read.column for read in reversed(self.all_reads) if read.role == "status")
        return own or (RESULT_COLUMNS if not self.chain else (RESULT,) if self._has_shared_base else ())

    def has(self, trait: str) -> bool:
        return any(trait in code.traits for code in self.files)

    @cached_property
    def _loose(self) -> set[str]:
        return {text for code in self.files for text in (code.loose_literals if self.chain else code.literals)}

    def knows(self, column: str) -> bool:
        """Whether a column may be read. Names can be built, as in `name + "_data"` or `name + "Shape"`."""
        if column in self.reads or column in self._loose or column in self.result_columns:
            return True
        return (column == CASE_NAME and self._has_shared_base) or any(
            ((part[0] == "_" or part.istitle()) and column.endswith(part))
            or (part[-1] == "_" and column.startswith(part))
            for part in self._loose
            if len(part) > 1
        )

    def uses(self, column: str) -> bool:
        """Whether a column's value may have an effect: a member can be filled in and then left alone."""
        reads = [read for read in self.all_reads if read.column == column]
        if not reads or not (self.driver and self.driver.loads) or column in self._loose:
            return self.knows(column)
        return any(
            read.tensor or read.member in ("", CASE_NAME) or any(read.member in code.used for code in self.files)
            for read in reads
        )

    @cached_property
    def _call(self) -> Call | None:
        calls = [call for code in self.files for call in code.calls] if self.driver else []
        # Tests that are written out in C++ build contexts too, from no row.
        return max(filter(self._fed_slots, calls), key=self._fed_slots, default=None)

    @property
    def passes_counts(self) -> bool:
        """Whether the row may say which tensors are present. Otherwise the executor goes by their ranks."""
        return not self.has("counts") and (self._call is None or self._call.is_counted)

    @cached_property
    def positions(self) -> dict[Side, list[Slot]]:
        """What the operator gets at each position, for the sides where that is known."""
        call = self._call
        positions = dict(call.sides) if call else {}
        for side in _TENSOR_SIDES if call is None or call.is_counted else ():
            counted = self._instances(side)
            if counted and len(counted) != len(positions.get(side, ())):
                positions[side] = counted
        return positions

    def _fed_slots(self, call: Call) -> int:
        return sum(bool(self.reads_of(slot)) for slots in call.sides.values() for slot in slots)

    def _instances(self, side: Side) -> list[Slot] | None:
        keys = [(struct, side) for struct in reversed(self.chain)]
        parts = [code.instances[key] for key in keys for code in self.files if key in code.instances]
        return None if None in parts or self.has("counts") else [slot for part in parts for slot in part or ()]


def code_beside(project: Project, path: str) -> dict[str, Code]:
    folder = host_tests_folder(path)
    paths = walk(project.files, folder) if folder else ()
    return {other: read_code(project, other) for other in paths if other.endswith(".h") or is_driver(other)}


def driver_of(project: Project, path: str) -> str | None:
    """The driver that loads a CSV: its namesake, or one that spells out its name."""
    namesake, name = os.path.splitext(path)[0] + ".cpp", os.path.basename(path)
    own = read_code(project, namesake) if is_driver(namesake) else Code()
    if own.loads or own.parsers:
        return namesake
    loading = ((other, code) for other, code in code_beside(project, path).items() if code.loads or code.parsers)
    return next((other for other, code in loading if name in map(os.path.basename, code.literals)), None)


def has_own_parser(project: Project, path: str) -> bool:
    driver = driver_of(project, path)
    return driver is not None and not read_code(project, driver).loads


def width_of(driver: Code, path: str) -> Width | None:
    """What a driver's own parser asks of the rows of a CSV."""
    parsers = [parser for parser in driver.parsers if parser.width]
    naming = [parser for parser in driver.parsers if os.path.basename(path) in map(os.path.basename, parser.literals)]
    parsers = [parser for parser in naming if parser.width] if naming else parsers
    return parsers[0].width if len(parsers) == 1 else None


def suite_of(project: Project, path: str) -> Suite | None:
    """Of a CSV or a driver. None if no code reads rows."""
    beside, own = code_beside(project, path), driver_of(project, path)
    driver = beside.get(own) if own else None
    headers = _included(beside, own) if own and driver else []
    if not any(code.structs for code in (*headers, *filter(None, [driver])) if code.reads):
        headers = [code for other, code in beside.items() if is_param_header(other)]
    files = [*filter(None, [driver]), *headers]
    if not any(code.reads for code in files):
        return None
    bases = {name: base for code in reversed(files) for name, (base, _) in code.structs.items()}
    loads = driver.loads if driver else []
    is_namesake = own == os.path.splitext(path)[0] + ".cpp"
    loaded = [load.struct for load in loads if load.is_of_own_file == is_namesake] or [load.struct for load in loads]
    if not loaded:
        loaded = [
            name for name in bases if re.search(rf"(?:{_STAGE_WORDS[stage_of(path)]})(?:ut)?param$", name.lower())
        ]
    chain = loaded[:1] if len(set(loaded)) == 1 and loaded[0] in bases else []
    while chain and bases.get(chain[-1]) and bases[chain[-1]] not in chain:
        chain.append(bases[chain[-1]])
    return Suite(driver, files, chain)


def _included(beside: dict[str, Code], driver: str) -> list[Code]:
    """The build puts the test folders on the include path, so a header may be named without its folder."""
    found = [driver]
    for path in found:
        for written in beside[path].includes:
            relative = os.path.normpath(os.path.join(os.path.dirname(path), written))
            named = [other for other in beside if os.path.basename(other) == os.path.basename(written)]
            found += [other for other in ([relative] if relative in beside else named[:1]) if other not in found]
    return [beside[path] for path in found[1:]]
