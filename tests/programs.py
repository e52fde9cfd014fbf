"""Programs that some tests drive. Without one its tests are skipped, except in CI, which installs them all."""

import os
import shutil
from contextlib import contextmanager

import pytest

_OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def missing(what):
    if os.environ.get("ASCEND_TESTS_REQUIRE_PROGRAMS"):
        pytest.fail(f"{what} is not installed", pytrace=False)
    pytest.skip(f"{what} is not installed; .ci/run installs it")


def program(name):
    return shutil.which(name) or missing(name)


@contextmanager
def chromium():
    """Playwright's own event loop runs until this is left, so hold it for one module at most."""
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OFFLINE_CHROMIUM)
        try:
            yield browser
        finally:
            browser.close()
