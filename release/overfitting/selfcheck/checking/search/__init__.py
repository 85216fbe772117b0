"""Tries small changes to a function, to find out which of its lines a result depends on."""
