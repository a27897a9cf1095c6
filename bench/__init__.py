"""Sandgate beside an nginx cache, both warm, in front of the fake registry."""


class BenchError(Exception):
    """The figures would mean nothing."""
