"""Where the desk meets Jupyter: its login, its check against forged requests, and its threads."""

import asyncio
import getpass
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlencode

from jupyter_server.auth.decorator import authorized
from jupyter_server.auth.identity import PasswordIdentityProvider
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado import web

from .messages import Request, Response, Visitor

if TYPE_CHECKING:
    from .site import Site

PREFIX = "housefit"
# Changes have threads of their own, so that pages still open while changes wait for `housefit grade`.
READERS, WRITERS = ThreadPoolExecutor(4), ThreadPoolExecutor(4)


def add_desk(server: ServerApp, root: Path, no_isolation: bool) -> Callable[[], "Site"]:
    base = url_path_join(server.base_url, PREFIX)

    made: list[Site] = []
    guard = threading.Lock()

    def site() -> "Site":
        from .site import Site  # with nbgrader behind it, so not before the first visit

        with guard:
            if not made:
                made.append(Site(root, f"{base}/", no_isolation))
        return made[0]

    server.web_app.add_handlers(".*$", [(f"{base}(?:/(.*))?", DeskHandler, {"site": site})])
    server.web_app.settings.setdefault("page_config_data", {})["housefitDesk"] = f"{base}/"
    return site


class DeskHandler(JupyterHandler):
    auth_resource = "contents"  # whoever may read or write the course's files

    def initialize(self, site: Callable[[], "Site"]) -> None:
        self._site = site

    @web.authenticated
    @authorized
    async def get(self, path: str | None) -> None:
        query = {name: self.get_query_argument(name, strip=False) for name in self.request.query_arguments}
        if query.pop("token", None) and "Mozilla" in self.request.headers.get("User-Agent", ""):
            self.redirect(f"{self.request.path}?{urlencode(query)}".rstrip("?"))  # a browser now has the cookie
            return
        await self._answer(READERS, lambda request: self._site().get(request), path or "", query)

    @web.authenticated
    @authorized
    async def post(self, path: str | None) -> None:
        form = self.get_json_body()
        if not isinstance(form, dict) or not all(isinstance(value, str) for value in form.values()):
            raise web.HTTPError(400, "The desk takes a JSON object of strings.")
        await self._answer(WRITERS, lambda request: self._site().post(request), path or "", form)

    async def _answer(
        self, threads: ThreadPoolExecutor, answer: Callable[[Request], Response], path: str, values: dict[str, str]
    ) -> None:
        request = Request(path, values, self._visitor())
        response = await asyncio.get_running_loop().run_in_executor(threads, answer, request)
        self.set_status(response.status)
        self.set_header("Content-Type", response.content_type)
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Security-Policy", f"{self.content_security_policy}; {response.policy}")
        if response.file_name:
            self.set_header("Content-Disposition", f"attachment; filename*=utf-8''{quote(response.file_name, safe='')}")
        await self.finish(response.body)

    def _visitor(self) -> Visitor:
        browser = self.get_cookie("housefit_browser") or secrets.token_hex(8)
        self.set_cookie("housefit_browser", browser, path=self.base_url, httponly=True, samesite="Lax")
        shares_login = type(self.identity_provider) is PasswordIdentityProvider  # a hub knows who each person is
        name = self.current_user.display_name
        if shares_login:
            name = unquote(self.get_cookie("housefit_name", "")).strip()[:60] or getpass.getuser()
        hides_names = self.get_cookie("housefit_hide_names") == "yes"
        return Visitor(name, browser, hides_names, shares_login, self.xsrf_token.decode())
