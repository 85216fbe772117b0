"""Writes the gradebook, the pages and the exports."""
