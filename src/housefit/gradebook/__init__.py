"""Stored marks, totals and lateness."""
