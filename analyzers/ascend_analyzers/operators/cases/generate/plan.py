"""What generating would create and extend. Nothing is written here, and no existing file is ever replaced."""

from __future__ import annotations

import os

from msgspec import Struct, field

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.project import walk
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.cases.generate.cpp import placeholders
from ascend_analyzers.operators.cases.generate.sheets import Extension, extension, new_sheet
from ascend_analyzers.operators.cases.generate.starters import host_starters, ttk_starters
from ascend_analyzers.operators.cases.generate.target import Target
from ascend_analyzers.operators.cases.generate.templates import render
from ascend_analyzers.operators.cases.places import Stage
from ascend_analyzers.operators.cases.sheet import Family, read_sheet
from ascend_analyzers.operators.repository.layout import HOST_TESTS, find_above

# Each kind, and what it makes.
KINDS = {
    "host-tests": tr("all host unit tests"),
    "tiling-csv": tr("the tiling test CSV"),
    "infershape-csv": tr("the infer-shape test CSV"),
    "inferdtype-csv": tr("the infer-dtype test CSV"),
    "param-h": tr("the test header param.h"),
    "ttk-csv": tr("the TTK kernel CSV"),
}
STAGES = {"tiling-csv": Stage.TILING, "infershape-csv": Stage.SHAPE, "inferdtype-csv": Stage.DTYPE}
_STRUCTS = {Stage.TILING: "TilingUtParam", Stage.SHAPE: "InferShapeUtParam", Stage.DTYPE: "InferDTypeUtParam"}
_LOADER = ("tests", "ut", "framework_normal", "common", "op_host_csv_case_loader.h")
NO_LOADER = tr(
    "this repository lacks the CSV loader ({} of ops-transformer), so host tests that read CSVs will not compile here",
    "/".join(_LOADER),
)
# Endings that upstream also uses for the same file.
_OTHER_NAMES = {
    "_shape_infershape.csv": "_infershape.csv",
    "_dtype_infershape.csv": "_inferdatatype_infershape.csv",
    "_st.csv": ".csv",
}


class Plan(Struct):
    creates: dict[str, str] = field(default_factory=dict)
    extensions: list[Extension] = field(default_factory=list)
    # Files that exist and are left as they are.
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def exists(target: Target, path: str) -> bool:
    """A buffer that was never saved counts. One that is left over from a deleted file does not."""
    files = target.project.files
    return os.path.lexists(path) or (files.exists(path) and path not in files.once_saved)


def _is_empty(target: Target, path: str) -> bool:
    """Neovim leaves an empty file behind when a generated buffer is not saved."""
    source = target.project.try_read(path)
    return source is not None and not source.data.strip()


def header_path(target: Target) -> str:
    names = (f"{target.stem}_param.h", f"{target.stem}_host_ut_param.h", f"test_{target.stem}_host_ut_param.h")
    paths = [target.path(*HOST_TESTS, name) for name in names]
    below = (p for p in walk(target.project.files, target.path(*HOST_TESTS)) if os.path.basename(p) in names)
    return next((path for path in (*paths, *below) if exists(target, path)), paths[0])


def csv_path(target: Target, stage: Stage | None) -> str:
    """Of a host test, or without a stage of the TTK test."""
    path = target.host_path(stage, ".csv") if stage else target.ttk_path
    others = (path.removesuffix(ours) + theirs for ours, theirs in _OTHER_NAMES.items() if path.endswith(ours))
    return path if exists(target, path) else next((p for p in others if read_sheet(target.project, p)), path)


def plan_for(target: Target, kind: str) -> Plan:
    plan = Plan()
    if kind == "host-tests":
        _host_tests(target, plan)
    elif kind == "param-h":
        _from_template(target, plan, header_path(target), "param.h.in")
    else:
        _csv(target, plan, STAGES.get(kind))
    folder = os.path.dirname(target.operator.path)
    if kind != "ttk-csv" and not find_above(target.project, folder, *_LOADER):
        plan.notes.append(NO_LOADER)
    plan.notes = list(dict.fromkeys(plan.notes))
    return plan


def _csv(target: Target, plan: Plan, stage: Stage | None) -> bool:
    """Whether there will be a file of cases for a driver to load."""
    path, family = csv_path(target, stage), Family.HOST if stage else Family.TTK_KERNEL
    starters = host_starters(target, stage) if stage else ttk_starters(target)
    name, sheet = os.path.basename(path), read_sheet(target.project, path)
    plan.notes += starters.notes
    if not exists(target, path):
        if starters.cases:
            plan.creates[path] = new_sheet(family, starters)
        else:
            plan.notes.append(tr("{} is not written, because no row is left", name))
        return bool(starters.cases)
    if _is_empty(target, path) and starters.cases:
        filling = Edit(Span(path, 0, len(target.project.read(path).data)), new_sheet(family, starters))
        plan.extensions.append(Extension(path, [filling], counted(len(starters.cases), "row")))
        return True
    try:
        if sheet is None or sheet.family is not family:
            raise CommandError(tr("it is in another format"))
        found = extension(target, sheet, starters)
    except CommandError as error:
        plan.notes.append(tr("{} cannot be extended: {}", name, error))
        plan.kept.append(path)
        return sheet is not None
    if found.edits:
        plan.extensions.append(found)
    else:
        plan.kept.append(path)
    return True


def _from_template(target: Target, plan: Plan, path: str, template: str) -> None:
    if exists(target, path):
        plan.kept.append(path)
        if _is_empty(target, path) and not path.endswith("CMakeLists.txt"):
            plan.notes.append(tr("{} is empty; delete it to have it generated", os.path.basename(path)))
    else:
        header = os.path.relpath(header_path(target), os.path.dirname(path)).replace(os.sep, "/")
        plan.creates[path] = render(target.project, template, placeholders(target, header))


def _host_tests(target: Target, plan: Plan) -> None:
    header = header_path(target)
    _from_template(target, plan, header, "param.h.in")
    for stage in Stage:
        driver = csv_path(target, stage).removesuffix(".csv") + ".cpp"
        struct, kept = target.operator.name.text + _STRUCTS[stage], target.project.try_read(header)
        is_unfit = kept and kept.data.strip() and struct.encode() not in kept.data and not exists(target, driver)
        if is_unfit:
            names = map(os.path.basename, (driver, header))
            plan.notes.append(tr("{} is not written, because {} has no `{}`", *names, struct))
        has_cases = (not is_unfit or exists(target, csv_path(target, stage))) and _csv(target, plan, stage)
        if is_unfit or not has_cases:
            continue
        _from_template(target, plan, driver, f"{stage.value}.cpp.in")
        name, source = os.path.basename(driver), target.project.try_read(driver)
        if source and b"GetCasesFromCsv" not in source.data:
            plan.notes.append(tr("{} exists and does not load its CSV", name))
        elif driver in plan.creates and header in plan.kept:
            plan.notes.append(
                tr("{} expects the members of a generated header; check it against the existing one", name)
            )
    folders = [*HOST_TESTS, *target.arch]
    for depth, template in enumerate(("parent", "parent", "op_host", "arch")[: len(folders)], 1):
        path = target.path(*folders[:depth], "CMakeLists.txt")
        _from_template(target, plan, path, f"{template}.cmake.in")
        source = target.project.try_read(path)
        if source and depth < len(folders) and b"add_subdirectory" not in source.data:
            plan.notes.append(
                tr("{}/CMakeLists.txt needs `add_subdirectory({})`", "/".join(folders[:depth]), folders[depth])
            )
        is_beside = any(os.path.dirname(new) == os.path.dirname(path) and new.endswith(".cpp") for new in plan.creates)
        if source and is_beside and b"add_modules_ut_sources" not in source.data:
            plan.notes.append(tr("{}/CMakeLists.txt needs `add_modules_ut_sources`", "/".join(folders[:depth])))
