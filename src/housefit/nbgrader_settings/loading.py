"""Runs the config files that nbgrader would run. It does not import nbgrader, which is slow to load."""

import io
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, PyFileConfigLoader
from traitlets.config.loader import LazyConfigValue

from ..errors import HousefitError

CONFIG = "nbgrader_config.py"
STEPS = ("source", "release", "submitted", "autograded", "feedback")
# Earlier spellings that nbgrader still reads, and what each is called in CourseDirectory now.
OLD_SECTIONS = ("NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp")
OLD_NAMES = {
    **{("NbGrader", f"{step}_directory"): f"{step}_directory" for step in STEPS},
    **{("NbGrader", name): name for name in ("student_id", "notebook_id", "directory_structure", "db_url", "ignore")},
    ("NbGrader", "course_directory"): "root",
    ("NbGrader", "course_id"): "course_id",
    ("Exchange", "course_id"): "course_id",
}


def load_config(root: Path) -> Config:
    """The settings in Jupyter's own folders, with the course's on top."""
    config = Config()
    for folder in (*map(Path, reversed(jupyter_config_path())), root):
        if (folder / CONFIG).is_file():
            config.merge(_run(folder / CONFIG, root))
    return config


@contextmanager
def importing_from(root: Path) -> Iterator[None]:
    """nbgrader finds a course's plugins in the course's folder."""
    sys.path.insert(0, str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))


def setting(config: Config, name: str, default: Any = None) -> Any:
    """The value of "Section.name". One that the config only appends to starts from `default`."""
    section, _, key = name.partition(".")
    value = config.get(section, {}).get(key, default)
    if isinstance(value, LazyConfigValue):
        return value.get_value(default) if value.to_dict() else default
    return value


def as_seen_by(converter: str, config: Config) -> Config:
    """`c.Autograde.Execute.timeout` holds in place of `c.Execute.timeout` for that converter's steps."""
    flat = Config()
    nested = [config.get(section, {}) for section in ("BaseConverter", converter)]
    for level in (config, *nested):
        for section, settings in level.items():
            if isinstance(settings, Config):
                flat[section].update(settings)
    return flat


def _run(path: Path, root: Path) -> Config:
    try:
        with chdir(root), importing_from(root), redirect_stdout(io.StringIO()):
            config = PyFileConfigLoader(str(path.absolute())).load_config()
    except Exception as error:
        shown = CONFIG if path.parent == root else path
        raise HousefitError(f"{shown} raised {error!r}. Mend it: nbgrader would ignore it.") from None
    for section in OLD_SECTIONS:
        config.NbGrader.merge(config.pop(section, Config()))
    for (section, old), new in OLD_NAMES.items():
        if old in config[section]:
            config.CourseDirectory[new] = config[section].pop(old)
    return config
