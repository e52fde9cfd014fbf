"""Choosing the language of a run."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence

from ascend_analyzers.base.language import LANGUAGES, language_of, later, speak, tr

_FOR_PROGRAMS = ("json", "sarif", "gitlab", "junit", "github", "csv", "dot")
# What argparse says by itself.
_OF_ARGPARSE = (
    later("usage: "),
    later("options"),
    later("positional arguments"),
    later("show this help message and exit"),
    later("show program's version number and exit"),
    later("%(prog)s: error: %(message)s\n"),
    later("the following arguments are required: %s"),
    later("invalid choice: %(value)r (choose from %(choices)s)"),
    later("expected one argument"),
    later("not allowed with argument %s"),
    later("argument %(argument_name)s: %(message)s"),
)


def speak_for_parsing(words: Sequence[str]) -> None:
    """`--help` is printed before the flags are all known."""
    joined = " ".join(words).replace("=", " ")
    speak(next((own for own in LANGUAGES if f" --language {own} " in f" {joined} "), language_of()))
    vars(argparse)["_"] = lambda text: tr(text) if text in _OF_ARGPARSE else text


def speak_for(arguments: argparse.Namespace) -> None:
    from ascend_analyzers.base.workspace import Overrides, Workspace

    paths = getattr(arguments, "paths", None) or [getattr(arguments, "definition", ".")]
    path, config = os.path.abspath(paths[0]), getattr(arguments, "config", None)
    # The command itself reports what is wrong with the settings.
    workspace = Workspace(Overrides(settings_file=config and os.path.abspath(config)), lambda _: None)
    asked = (
        getattr(arguments, "language", None)
        or workspace.project(os.path.join(path, "") if os.path.isdir(path) else path).settings.language
    )
    kind = getattr(arguments, "format", None) or os.path.splitext(getattr(arguments, "output", None) or "")[1][1:]
    speak(asked or ("en" if kind in _FOR_PROGRAMS else language_of()))
