import gc
import os
import shutil
import sys
from pathlib import Path

import pytest
from django.core.cache import cache
from django.db import connection
from hypothesis import settings

from tests.support.chromium import ARGUMENTS
from tests.support.fake_service import FakeService
from tests.support.postgres import PG_CTL, Postgres
from tests.support.site import Site

pytest_plugins = ["tests.support.llama"]

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# Imports make a million objects that never die, and each full collection would visit them all.
gc.set_threshold(50_000, 20, 20)


_modules_frozen = 0


def pytest_runtest_call():
    """After a large import, such as torch, put what it made out of the collector's sight."""
    global _modules_frozen
    if len(sys.modules) > _modules_frozen + 100:
        _modules_frozen = len(sys.modules)
        gc.freeze()


def pytest_sessionfinish():
    gc.freeze()  # pytest and Python collect several times more on their way out


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The long journeys first, so that no core waits for one at the end."""
    if connection.vendor != "postgresql":
        items[:] = [item for item in items if not item.get_closest_marker("postgres_only")]
    items.sort(key=lambda item: item.path.parent.name != "journeys")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("DRIFTLINE_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"CI must run every test, and this one skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "public").is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder


@pytest.fixture(autouse=True)
def _no_requests_counted():
    cache.clear()


@pytest.fixture
def blank_site(tmp_path):
    with Site(tmp_path / "home", blank=True) as running:
        yield running


@pytest.fixture
def site(tmp_path):
    """The product as a user has it: commands and a server in their own processes."""
    with Site(tmp_path / "home") as running:
        yield running


# Module scope: Playwright's event loop must be gone before other tests use the ORM.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    # The default 5 s is no longer than a page's own pause between retries.
    expect.set_options(timeout=30_000)
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=ARGUMENTS)
        yield chromium
        chromium.close()


@pytest.fixture
def service():
    with FakeService() as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    if PG_CTL is None:
        pytest.skip("needs PostgreSQL 15 or later, with pg_ctl")
    with Postgres() as server:
        yield server
