"""The checks and pictures of this notebook. It holds results to compare with, and no answers."""

import json
from pathlib import Path

from .probe.live import SelfCheck
from .rubric import RUBRIC

check = SelfCheck(RUBRIC, lambda: json.loads(Path(__file__).with_name("results.json").read_bytes()))
