"""The answers to the homework. Importing its modules declares the tasks."""

from . import cases, mistakes, steps, tasks
from .explorations import explorations, facts

__all__ = ["cases", "explorations", "facts", "mistakes", "steps", "tasks"]
