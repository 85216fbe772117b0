"""An IPython shell that behaves as a Jupyter kernel does, without the sockets."""

import base64
import builtins
import getpass
import io
import os
import re
import subprocess
import sys
from collections.abc import Callable
from multiprocessing.util import register_after_fork
from typing import Any, NoReturn

import matplotlib.pyplot as plt
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets import Type
from traitlets.config import Config

from .outputs import Outputs
from .pictures import picture_of
from .tracebacks import use_short_tracebacks
from .unrecorded_cells import UnrecordedCells

MAY_BE_MAGIC = re.compile(r"[%?]|!(?!=)|^[\s\\]*[!,;/]|=\s*!")


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str, descriptor: int) -> None:
        self.name, self._descriptor = name, descriptor
        self._write: Callable[[str, str], object] = outputs.write
        register_after_fork(self, _Stream._write_raw)

    def _write_raw(self) -> None:
        """In a pool's worker, whose copy of the outputs nobody will take."""
        self._write = lambda stream, text: os.write(self._descriptor, text.encode(errors="replace"))

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._write(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Later cells still need the stream."""


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        """A notebook has its own prompts."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.outputs.show("execute_result", format_dict)  # type: ignore[union-attr]


class _Displays(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        encoded = {
            kind: base64.b64encode(item).decode() if isinstance(item, bytes) else item for kind, item in data.items()
        }
        self.shell.outputs.show("display_data", encoded)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()


class NotebookShell(InteractiveShell):
    displayhook_class = Type(_Results)
    display_pub_class = Type(_Displays)
    outputs: Outputs

    @classmethod
    def start(cls, outputs: Outputs) -> "NotebookShell":
        """Take over this process's streams and Matplotlib."""
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, colors="nocolor", separate_in="")
        shell.outputs = outputs
        use_short_tracebacks(shell)
        _skip_plain_python(shell.input_transformer_manager)
        UnrecordedCells(shell)
        sys.stdout, sys.stderr = _Stream(outputs, "stdout", 1), _Stream(outputs, "stderr", 2)
        builtins.input = getpass.getpass = _refuse_input
        InteractiveShell.enable_matplotlib(shell, "inline")
        plt.uninstall_repl_displayhook()  # it would draw each open figure twice, the first time for nobody
        formatter: Any = shell.display_formatter
        formatter.formatters["image/png"].for_type(Figure, shell._picture)
        # Whatever backend or format is asked for, figures go on being drawn into the notebook.
        plt.switch_backend = lambda newbackend: None
        plt.install_repl_displayhook = lambda: None
        for module in ("IPython.core.pylabtools", "matplotlib_inline.backend_inline"):
            sys.modules[module].select_figure_formats = lambda *args, **kwargs: None  # type: ignore[attr-defined]
        return shell

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "inline"

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython would compile every cell to find out."""
        return ("await" in raw_cell or "async" in raw_cell) and super().should_run_async(raw_cell, **options)

    def ask_exit(self) -> NoReturn:
        raise SystemExit("exit() ends the notebook's kernel")

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
        ) as process:
            while process.stdout and (text := process.stdout.read(65536)):
                sys.stdout.write(text)
        self.user_ns["_exit_code"] = process.returncode

    def _tee(self, channel: str) -> Any:
        """IPython would keep a copy of all that is printed, without limit."""
        return io.StringIO()

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        self.outputs.fail(etype.__name__, str(evalue), stb)

    def _picture(self, figure: Figure) -> str | None:
        if not figure.axes or self.outputs.figures_left <= 0:
            return None
        return picture_of(figure)


def _skip_plain_python(transformers: Any) -> None:
    """IPython looks for magics by splitting a cell into tokens, which takes longer than running most cells."""
    transform = transformers.do_token_transforms

    def if_need_be(lines: list[str]) -> Any:
        return transform(lines) if any(map(MAY_BE_MAGIC.search, lines)) else lines

    transformers.do_token_transforms = if_need_be


def _refuse_input(*args: Any, **kwargs: Any) -> NoReturn:
    raise StdinNotImplementedError("nobody is at the keyboard while a notebook is marked, so input() cannot be used")
