"""Measures Sandgate and nginx in turn, both warm, and prints the medians beside the targets."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from fixtures import Registry

from . import BenchError, servers, workloads
from .load import CONNECTIONS, Load


@dataclass(frozen=True)
class Contest:
    workload: workloads.Workload
    sandgate: Load
    nginx: Load


def measure(contests: list[Contest], rounds: int, seconds: int) -> None:
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        for contest in contests:
            # Taking turns at going first evens out what one server leaves behind for the other.
            for load in (contest.sandgate, contest.nginx)[:: 1 if number % 2 else -1]:
                load.measure(seconds)


def report(contests: list[Contest]) -> None:
    print(f"{'':12} {'':8} {'body kB':>8} {'requests/s':>11} {'p99 ms':>8} {'ratio':>6}  target")
    for contest in contests:
        ratio, target = contest.sandgate.rate / contest.nginx.rate, contest.workload.target
        verdict = f"{ratio:6.2f}  {target} {'met' if ratio >= target else 'MISSED'}"
        print(f"{contest.workload.name:12} {'Sandgate':8} {figures(contest.sandgate)} {verdict}")
        print(f"{'':12} {'nginx':8} {figures(contest.nginx)}")


def figures(load: Load) -> str:
    return f"{load.body_size / 1000:8.1f} {load.rate:11,.0f} {load.p99_ms:8.1f}"


def benchmark(binary: Path, folder: Path, registry: Registry, rounds: int, seconds: int) -> None:
    registry.gzip = True
    gate = servers.Sandgate(binary, folder / "sandgate", registry)
    token = {"Authorization": f"Bearer {gate.create_token()}"}
    with gate.serving() as gate_url, servers.nginx(folder / "nginx", registry) as nginx_url:
        contests = [
            Contest(
                workload,
                sandgate=Load(gate_url + workload.gate_path, workload.headers | token),
                nginx=Load(nginx_url + workload.registry_path, workload.headers),
            )
            for workload in workloads.publish(registry)
        ]
        measure(contests, rounds, seconds)

    completed = sum(contest.sandgate.completed for contest in contests if contest.workload.is_delivery)
    logged = gate.verified_deliveries()
    if logged < completed:
        raise BenchError(f"wrk completed {completed:,} downloads, but the log holds {logged:,}")
    print(f"{CONNECTIONS} connections, {os.cpu_count()} cores, medians of {rounds} rounds of {seconds} s\n")
    report(contests)
    print(f"\nThe log verifies, and holds {logged:,} deliveries for {completed:,} completed downloads.")
