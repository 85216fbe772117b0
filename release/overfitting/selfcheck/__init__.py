"""The checks and pictures of this notebook. It holds results to compare with, and no answers."""

from pathlib import Path

from .checking.display.self_check import SelfCheck
from .checking.key import Key
from .checking.records import loads

check = SelfCheck(loads(Path(__file__).with_name("key.json").read_text(encoding="utf-8"), Key), __name__)
