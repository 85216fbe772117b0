"""Takes out of a notebook the places, outside its cells' text, where an answer can ride along."""

import json
from collections.abc import Collection

from nbformat import NotebookNode

from .search import Search
from .secrets import unused_attachments

# Any tool may keep a cell's earlier text or results in metadata, so only what is known to be a setting stays.
NOTEBOOK_SETTINGS = {
    *("kernelspec", "language_info", "title", "authors", "license"),
    *("accelerator", "colab", "jupytext", "livereveal", "rise", "toc", "latex_envs"),
}
CELL_SETTINGS = {
    *("tags", "deletable", "editable", "name", "format", "raw_mimetype", "jupyter", "collapsed", "scrolled"),
    *("slideshow", "id", "cellView", "hide_input", "hidden", "heading_collapsed", "init_cell", "run_control"),
}


def clean(notebook: NotebookNode, search: Search) -> list[str]:
    """Changes the notebook, whose outputs nbgrader has cleared. Gives the names of what was taken out."""
    removed = _clean_metadata(notebook.metadata, NOTEBOOK_SETTINGS, search)
    for cell in notebook.cells:
        removed += _clean_metadata(cell.metadata, CELL_SETTINGS, search)
        for name in unused_attachments(cell, cell.source):
            del cell.attachments[name]
            removed.append(f"attachment {name}")
    return sorted(set(removed))


def _clean_metadata(metadata: NotebookNode, settings: Collection[str], search: Search) -> list[str]:
    removed = []
    for key, value in list(metadata.items()):
        if key == "nbgrader":  # its schema leaves no room for an answer
            continue
        if key not in settings or search.secret_in(json.dumps(value)):
            del metadata[key]
            removed.append(f"metadata {key}")
    return removed
