"""Measures serving, beside an nginx cache, dependency walks, advisories, attestations and large archives."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from fixtures import Registry

from . import BenchError, advisories, archives, attestations, fleet, long_log, pages, serving, walks

WALK_ROUNDS_MAX = 3


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help="bench/run gives the one that it built")
    parser.add_argument("--seconds", type=positive, default=2, help="of each measurement (default: 2)")
    parser.add_argument("--rounds", type=positive, default=9, help="(default: 9)")
    parser.add_argument(
        "--only",
        choices=["serving", "walks", "advisories", "attestations", "archives", "fleet", "log", "pages"],
    )
    parser.add_argument("--entries", type=positive, help="for --only log or pages")
    parser.add_argument("--shape", choices=long_log.SHAPES, help="for --only log (default: each in turn)")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("SANDGATE_")]:
        del os.environ[name]

    # Beside the binary, because /tmp may be memory, where a durable log costs nothing.
    binary = options.binary.resolve()
    with tempfile.TemporaryDirectory(prefix="bench-", dir=binary.parent) as folder, Registry() as registry:
        try:
            if options.only in (None, "serving"):
                serving.benchmark(binary, Path(folder), registry, options.rounds, options.seconds)
            if options.only in (None, "walks"):
                walks.benchmark(binary, Path(folder), min(options.rounds, WALK_ROUNDS_MAX))
            if options.only in (None, "advisories"):
                advisories.benchmark(binary, Path(folder), registry)
            if options.only in (None, "attestations"):
                attestations.benchmark(binary.with_name("bench_attestations"), Path(folder), registry)
            if options.only in (None, "archives"):
                archives.benchmark(binary, Path(folder))
            if options.only == "fleet":
                fleet.benchmark(binary, Path(folder), registry, options.rounds, options.seconds)
            if options.only == "log":
                shapes = [options.shape] if options.shape else list(long_log.SHAPES)
                long_log.benchmark(binary, Path(folder), options.entries or long_log.ENTRIES, shapes)
            if options.only == "pages":
                pages.benchmark(binary, Path(folder), registry, options.entries or pages.ENTRIES)
        except (BenchError, OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
