"""Runs beside student code, and turns what it does into records. It judges nothing."""
