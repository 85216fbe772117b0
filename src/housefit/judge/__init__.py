"""Decides marks, in the trusted process."""
