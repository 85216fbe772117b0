"""Rebuilds a student's notebook around our cells."""
