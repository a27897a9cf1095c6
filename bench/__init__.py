"""Benchmarks of Sandgate in front of the fake registry."""


class BenchError(Exception):
    """The figures would mean nothing."""
