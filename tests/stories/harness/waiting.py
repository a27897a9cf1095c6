import time

DEADLINE_S = 60
POLL_S = 0.02


def eventually(probe):
    """Returns the first true result of `probe`. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + DEADLINE_S
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"still not so after {DEADLINE_S} s")
        time.sleep(POLL_S)
    return result
