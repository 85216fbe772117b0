"""Decides what of an assignment's source students may have."""
