"""What the engine needs installed."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT

ENGINE = ROOT / "src" / "housefit"


def test_every_package_that_we_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    imported = set()
    for path in ENGINE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                imported.add((getattr(node, "module", None) or node.names[0].name).partition(".")[0])
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"housefit"}
    assert [name for name in outside if not declared & set(map(canonicalize_name, providers[name]))] == []
