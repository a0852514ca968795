"""One JupyterLab server and one Chromium for every test in this folder."""

import pytest
from install.optional_tools import find_chromium

from browser.lab import Notebook, Server, chromium
from browser.saved_page import SavedPages


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    if find_chromium() is None:
        pytest.skip("Chromium is not installed")
    with Server(tmp_path_factory.mktemp("jupyter")) as running:
        yield running


@pytest.fixture(scope="package")  # Not the session: Playwright's event loop would get in other tests' way.
def browser(tmp_path_factory):
    if find_chromium() is None:
        pytest.skip("Chromium is not installed")
    with chromium(profile=tmp_path_factory.mktemp("chromium")) as launched:
        yield launched


def _visiting(browser, server):
    opened = []

    def open_notebook(address, **options):
        opened.append(Notebook(browser, address, **options))
        return opened[-1]

    yield open_notebook
    # JupyterLab's debugger complains when a kernel is shut down before it has answered.
    errors = [error for notebook in opened for error in notebook.errors if "debug" not in error]
    for notebook in opened:
        notebook.page.close()
    browser.clear_cookies()  # The next test must log in with its own address.
    server.tidy()
    assert errors == []


@pytest.fixture
def server(shared_server):
    return shared_server


@pytest.fixture
def visit(browser, shared_server):
    """Opens a notebook, and afterward requires that the browser's console had no errors."""
    yield from _visiting(browser, shared_server)


@pytest.fixture(scope="module")
def visit_once(browser, shared_server):
    """The same, for a notebook that stays open through all the tests of a file."""
    yield from _visiting(browser, shared_server)


@pytest.fixture(scope="package")
def saved_pages(browser, tmp_path_factory):
    return SavedPages(browser, tmp_path_factory.mktemp("pages"))


@pytest.fixture
def open_saved(saved_pages):
    """Saves a widget and opens the file, with no server. Afterward requires no errors and no use of the network."""
    yield saved_pages.open
    assert saved_pages.take_problems() == []
