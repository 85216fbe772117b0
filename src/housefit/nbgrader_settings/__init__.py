"""Reads a course's nbgrader settings, so that each is obeyed or refused by name."""
