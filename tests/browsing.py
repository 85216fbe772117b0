"""Chromium, kept from the network, and a JupyterLab for it to visit."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from support import ACTIVATED, BIN

expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "These tests need Chromium or Chrome on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        page.set_default_timeout(60_000)
        page.outside = []  # what a page tried to fetch from beyond this machine
        page.route(
            lambda url: url.startswith("http") and "//127.0.0.1:" not in url,
            lambda route: (page.outside.append(route.request.url), route.abort()),
        )
        yield page
        browser.close()


@contextmanager
def jupyter_lab(folder, home):
    with socket.create_server(("127.0.0.1", 0)) as finder:
        port = finder.getsockname()[1]
    options = [
        *(
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={port}",
            "--IdentityProvider.token=test",
            "--expose-app-in-browser",
        ),
        *(
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ),
    ]
    with subprocess.Popen([BIN / "jupyter-lab", *options], cwd=folder, env=ACTIVATED | {"HOME": str(home)}) as server:
        try:
            while server.poll() is None:
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
