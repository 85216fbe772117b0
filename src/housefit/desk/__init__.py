"""The marking desk, as a Jupyter server extension. Every Jupyter server loads this file, so it imports little."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    """A server that was started outside a course gets no desk."""
    from ..course import SETTINGS

    folder = Path(server.root_dir).resolve()
    for root in (folder, *folder.parents):
        if (root / SETTINGS).is_file() and (root / "source").is_dir():
            from .handler import add_desk

            add_desk(server, root, no_isolation=False)
            return
