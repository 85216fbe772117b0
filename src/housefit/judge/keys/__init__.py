"""Builds an assignment's answer key from its reference module, in a process of its own."""
