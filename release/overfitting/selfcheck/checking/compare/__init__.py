"""Turns records into verdicts. The self-check and the grader share every word of it."""
