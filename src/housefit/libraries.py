"""Which installed packages some code needs."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions

IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))")
OURS = {"housefit", "selfcheck", "solutions", "nbgrader"}

_distributions = cache(packages_distributions)


def modules_in(source: str) -> set[str]:
    """The top-level modules that it imports. It need not be valid Python."""
    modules = set()
    for from_module, listed in IMPORT.findall(source):
        modules |= {from_module} if from_module else set(re.findall(r"(?:^|,)\s*(\w+)", listed))
    return modules - sys.stdlib_module_names - OURS


def imported_by(sources: Iterable[str]) -> set[str]:
    """The names under which pip knows them. A module that no package provides is a file of the course's."""
    modules = {module for source in sources for module in modules_in(source)}
    return {package.lower() for module in modules for package in _distributions().get(module, [])[:1]}
