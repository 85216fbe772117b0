"""Finds work that may be copied. It reads no file, runs no code and changes no mark."""
