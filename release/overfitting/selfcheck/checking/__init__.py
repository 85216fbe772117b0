"""Checks a notebook against a key. It is shipped to students as their self-check, so it holds no answers."""
