"""Carries a reference's function or value, with the helpers and data that it needs, into another process."""

import base64
import io
import pickle
import sys
from collections.abc import Collection, Mapping
from typing import Any

import cloudpickle


def pack(content: object, course_classes: Collection[str]) -> str:
    """The course's classes go by name, so that a stand-in makes and takes the student's own."""

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, item: object) -> str | None:
            is_ours = isinstance(item, type) and item.__module__.partition(".")[0] == "solutions"
            return item.__name__ if isinstance(item, type) and is_ours and item.__name__ in course_classes else None

    for module in _private_modules():
        cloudpickle.register_pickle_by_value(module)
    packed = io.BytesIO()
    Packer(packed).dump(content)
    return base64.b64encode(packed.getvalue()).decode()


def _private_modules() -> list[Any]:
    """Those in solutions/, which no other process can import."""
    (folder,) = sys.modules["solutions"].__path__
    return [
        module for module in list(sys.modules.values()) if (getattr(module, "__file__", "") or "").startswith(folder)
    ]


def unpack(packed: str, namespace: Mapping[str, object]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: str) -> object:
            return namespace.get(name)

    return Unpacker(io.BytesIO(base64.b64decode(packed))).load()
