"""The answers to the prelab. Importing its modules declares the tasks."""

from . import mistakes, tasks
from .explorations import explorations
from .tasks import facts

__all__ = ["explorations", "facts", "mistakes", "tasks"]
