import json
import os
import re
import subprocess
import sys
from pathlib import Path
from string import Formatter

import polib
import pytest

from ascend_analyzers.base.language import language_of
from tests.language.catalogue import COMPILED, SOURCE, counted_nouns, templates

ROOT = Path(__file__).parents[2]
MISTAKES, EXTENSION = str(ROOT / "examples/mistakes"), ROOT / "editors/vscode"
CHINESE = re.compile("[\u4e00-\u9fff]")
ENTRIES = polib.pofile(str(SOURCE))


def run(*words, locale="C.UTF-8", cwd=None):
    environment = {key: value for key, value in os.environ.items() if key != "LANGUAGE"} | {
        "LC_ALL": locale,
        "PYTHONUTF8": "1",
    }
    command = [sys.executable, "-m", "ascend_lsp", *words]
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, encoding="utf-8")


def placeholders(text):
    """The positions of the arguments, or the names of those that the code fills in by name."""
    if "{" not in text or text.count("{") != text.count("}"):
        return set(re.findall(r"%(?:\(\w+\))?[sr]", text))
    fields = [field for _, field, _, _ in Formatter().parse(text) if field is not None]
    return {field or str(position) for position, field in enumerate(fields)}


def test_every_template_is_translated_and_no_other():
    translated = {entry.msgid for entry in ENTRIES if entry.msgstr and not entry.msgctxt}
    assert translated == set(templates()), "run `make catalogue`, and translate the new entries"
    assert counted_nouns() <= {entry.msgid for entry in ENTRIES if entry.msgctxt == "count"}


def test_a_translation_has_the_placeholders_and_the_code_of_its_template():
    def code(text):
        return {word for word in re.findall(r"`([^`]*)`", text) if "{" not in word}

    assert [e.msgid for e in ENTRIES if placeholders(e.msgid) != placeholders(e.msgstr)] == []
    assert [e.msgid for e in ENTRIES if code(e.msgid) != code(e.msgstr)] == []


def test_the_compiled_catalogue_is_current():
    assert COMPILED.read_bytes() == ENTRIES.to_binary(), "run `make catalogue`"


def test_the_extension_is_translated():
    english, chinese, bundle = (
        json.loads((EXTENSION / name).read_text("utf-8"))
        for name in ("package.nls.json", "package.nls.zh-cn.json", "l10n/bundle.l10n.zh-cn.json")
    )
    assert set(re.findall(r'"%(.*)%"', (EXTENSION / "package.json").read_text("utf-8"))) == set(english) == set(chinese)
    sources = "".join(path.read_text("utf-8") for path in EXTENSION.glob("src/*.ts"))
    assert set(re.findall(r'l10n\.t\(\s*"([^"]*)"', sources)) == set(bundle)


def test_the_neovim_plugin_is_translated():
    plugin = EXTENSION.with_name("neovim")
    entries = polib.pofile(str(plugin / "po/ascend.zh.po"))
    sources = "".join(path.read_text("utf-8") for path in plugin.rglob("*.lua"))
    assert {text for _, text in re.findall(r"""\b(?:tr|later)\(\s*(['"])(.*?)\1""", sources)} == {
        e.msgid for e in entries
    }
    assert [e.msgid for e in entries if not e.msgstr or re.findall("%.", e.msgid) != re.findall("%.", e.msgstr)] == []


@pytest.mark.parametrize(("locale", "language"), [("zh_CN.GBK", "zh"), ("zh-cn", "zh"), ("de_DE", "en")])
def test_a_locale_has_a_language(locale, language):
    assert language_of(locale) == language


@pytest.mark.parametrize(
    ("words", "is_chinese"),
    [
        (("check", MISTAKES), True),
        (("check", MISTAKES, "--language", "en"), False),
        (("check", MISTAKES, "--format", "json"), False),
        (("edit", "rename", "--help"), True),
        (("rule", "host-schedule-mode"), True),
        (("stats", str(ROOT / "examples/dumps")), True),
    ],
)
def test_the_terminal_follows_the_locale(words, is_chinese):
    done = run(*words, locale="zh_CN.UTF-8")
    assert (
        done.stdout
        and bool(CHINESE.search(done.stdout if "json" not in words else str(json.loads(done.stdout)))) == is_chinese
    )


def test_the_setting_asks_for_chinese_in_json_too(tree, tmp_path):
    tree('this->AICore().AddConfig("ascend91b");').write("ascend-lsp.toml", 'language = "zh"')
    [finding] = json.loads(run("check", "--format", "json", cwd=tmp_path).stdout)["findings"]
    assert finding["rule"] == "unknown-soc" and finding["message"].startswith("未知的 SoC `ascend91b`")


def test_a_baseline_is_the_same_in_both_languages_and_holds_in_both(tmp_path):
    for language in ("en", "zh"):
        run("check", MISTAKES, "--language", language, "--write-baseline", str(tmp_path / f"{language}.json"))
    assert (tmp_path / "en.json").read_bytes() == (tmp_path / "zh.json").read_bytes()
    done = run("check", MISTAKES, "--language", "zh", "--baseline", str(tmp_path / "en.json"), "--format", "json")
    assert json.loads(done.stdout)["findings"] == []


def test_a_space_stands_only_between_chinese_and_latin():
    said = run("check", MISTAKES, "--format", "concise", "--language", "zh").stdout
    assert "位于索引 0 的属性 `axis`" in said
