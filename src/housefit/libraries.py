"""Which installed packages some code needs."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import packages_distributions

IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+(\w[\w.]*)[ \t]+import\b[ \t(]*([\w, \t]*)|import[ \t]+([\w., \t]+))")
OURS = {"housefit", "selfcheck", "solutions", "nbgrader"}

_distributions = cache(packages_distributions)


def imports_in(source: str) -> list[str]:
    """What it imports, such as "os" and "sklearn.svm.SVC". It need not be valid Python."""
    names = []
    for package, members, modules in IMPORT.findall(source):
        listed = [each.split()[0] for each in (members or modules).split(",") if each.strip()]
        if package:
            listed = [f"{package}.{member}" for member in listed] or [package]
        names += listed
    return names


def imported_by(sources: Iterable[str]) -> set[str]:
    """The names under which pip knows them. A module that no package provides is a file of the course's."""
    modules = {name.partition(".")[0] for source in sources for name in imports_in(source)}
    modules -= sys.stdlib_module_names | OURS
    return {package.lower() for module in modules for package in _distributions().get(module, [])[:1]}
