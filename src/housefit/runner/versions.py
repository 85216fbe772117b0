"""Saves what a notebook's names mean, and puts that back."""

import builtins
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ..checking.observe.definitions import Namespace


@dataclass(frozen=True)
class Version:
    """What every name meant at one moment, so that a later cell cannot spoil a finished function."""

    names: Namespace
    members: list[tuple[Any, Namespace]]  # of the notebook's classes and the modules that it imported

    @classmethod
    def of(cls, namespace: Namespace) -> "Version":
        owners = [
            value
            for value in namespace.values()
            if type(value) is ModuleType or (isinstance(value, type) and value.__module__ == "__main__")
        ]
        return cls(dict(namespace), [(owner, dict(vars(owner))) for owner in owners if owner not in (sys, builtins)])

    def restore(self, namespace: Namespace) -> None:
        namespace.clear()
        namespace.update(self.names)
        for owner, members in self.members:
            if isinstance(owner, ModuleType):
                vars(owner).update(members)
                continue
            for name in vars(owner).keys() - members.keys():
                delattr(owner, name)
            for name, member in members.items():
                if vars(owner).get(name) is not member:
                    setattr(owner, name, member)
