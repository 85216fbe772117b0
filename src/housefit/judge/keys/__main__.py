"""Reads a `KeyRequest` from standard input, and writes the `AnswerKey`, or an error, to the file that is named."""

import sys
from pathlib import Path

from ...checking.records import dumps, loads
from .answer_key import AnswerKey, KeyRequest
from .building import build_key
from .reference import AuthorError

try:
    result = build_key(loads(sys.stdin.read(), KeyRequest))
except AuthorError as error:
    result = AnswerKey(error=str(error), traceback=error.traceback)
Path(sys.argv[1]).write_text(dumps(result), encoding="utf-8")
