"""Adapts the lines that only work on the student's own machine, or in Colab."""

import re
from collections.abc import Collection

# Only lines that stand alone and unindented: code that checks for Colab first already copes without it.
THEIR_MACHINE = re.compile(
    r"""^(?:from google\.colab import [\w, ]+|import google\.colab|drive\.mount\(.*\)"""
    r"""|(?:\w+ = )?files\.(?:up|down)load\(.*\)"""
    r"""|os\.chdir\(r?["'](?:/|[A-Za-z]:).*\))[ \t]*(?:#.*)?$""",
    re.MULTILINE,
)


def adapted(source: str, data_files: Collection[str]) -> tuple[str, list[str]]:
    """The source as it can run here, and what was changed."""
    changes = []
    for name in (name for name in data_files if "/" not in name and name in source):
        path = rf"""(["'])[^"'\n]{{0,300}}[/\\]{re.escape(name)}\1"""
        source, count = re.subn(path, rf"\g<1>{name}\1", source)
        changes += [f"the path to {name}"] * bool(count)
    source, count = THEIR_MACHINE.subn(r"# Skipped when marking: \g<0>", source)
    return source, changes + ["lines for Colab or for a folder of their own"] * bool(count)
