"""Observes student code and compares what it did with given results. It holds no answers."""
