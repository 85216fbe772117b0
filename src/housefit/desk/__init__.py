"""The marking desk, as a Jupyter server extension. Every Jupyter server loads this file, so it imports little."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    """A server that was started outside a course gets no desk."""
    from ..course import CONFIG, SETTINGS, is_a_course

    folder = Path(server.root_dir).resolve()
    for root in (folder, *folder.parents):
        if is_a_course(root) and any((root / name).is_file() for name in (SETTINGS, CONFIG)):
            from .handler import add_desk

            add_desk(server, root, no_isolation=False)
            return
