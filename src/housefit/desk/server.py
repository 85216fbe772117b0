"""`housefit review`: a Jupyter server that has only the desk."""

import logging
import os
import secrets
import threading
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp

from ..course import Course
from .handler import PREFIX, add_desk


def serve(course: Course, name: str, port: int | None, opens_browser: bool, no_isolation: bool) -> None:
    """It runs until Ctrl-C."""
    start = f"/{PREFIX}/{quote(name)}/" if name else f"/{PREFIX}/"
    token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    # As arguments, these overrule any Jupyter settings that would drop the login or open it to the network.
    options = [
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.base_url=/",
        "--ServerApp.allow_origin=",
        "--ServerApp.disable_check_xsrf=False",
        "--ServerApp.allow_root=True",
        "--ServerApp.answer_yes=True",
        f"--IdentityProvider.token={token}",
        f"--ServerApp.root_dir={course.root}",
        f"--ServerApp.default_url={start}",
        f"--ServerApp.open_browser={opens_browser}",
        f"--ServerApp.log_level={logging.ERROR}",
    ]
    if port is not None:
        options += [f"--ServerApp.port={port}", "--ServerApp.port_retries=0"]
    server = ServerApp.instance()
    server.initialize(options, find_extensions=False)
    site = add_desk(server, course.root, no_isolation)
    threading.Thread(target=site().desk.warm_up, args=(name,)).start()
    address = f"{server.connection_url.rstrip('/')}{start}?token={quote(token)}"
    server.io_loop.add_callback(print, f"The marking desk is at {address}\nStop it with Ctrl-C.", flush=True)
    server.start()
