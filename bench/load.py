"""One URL under wrk."""

import http.client
import json
import statistics
import subprocess
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from . import BenchError

CONNECTIONS = 64


class Load:
    """Warms the server's cache at creation, and gathers the rounds that are measured afterwards."""

    def __init__(
        self, url: str, headers: dict[str, str], script: str = "report.lua", arguments: Sequence[Path] = ()
    ) -> None:
        self._script, self._arguments = Path(__file__).with_name(script), list(map(str, arguments))
        self._url = url
        self._headers = headers
        self._rates: list[float] = []
        self._p99s_ms: list[float] = []
        self.completed = 0
        self.body_size = self._warm()

    def _warm(self) -> int:
        url = urlsplit(self._url)
        with closing(http.client.HTTPConnection(url.netloc, timeout=30)) as connection:
            connection.request("GET", url.path, headers=self._headers)
            response = connection.getresponse()
            body = response.read()
        if response.status != 200:
            raise BenchError(f"{self._url} answered {response.status}: {body[:300]!r}")
        if response.getheader("Content-Encoding") != self._headers.get("Accept-Encoding"):
            raise BenchError(f"{self._url} did not use the encoding that was asked for")
        return len(body)

    def measure(self, seconds: int) -> None:
        command = ["wrk", "--threads", "1", "--connections", str(CONNECTIONS), "--duration", f"{seconds}s"]
        command += ["--timeout", "10s", "--script", str(self._script)]
        for name, value in self._headers.items():
            command += ["--header", f"{name}: {value}"]
        output = subprocess.check_output([*command, self._url, "--", *self._arguments], text=True)
        report = json.loads(output.splitlines()[-1])
        # wrk counts only 4xx and 5xx as errors; a redirect or a 304 shows as missing bytes.
        if report["errors"] or not 0 < report["requests"] * self.body_size <= report["bytes"]:
            raise BenchError(f"not every answer was a whole 200:\n{output}")
        self.completed += report["requests"]
        self._rates.append(report["requests"] / report["duration_us"] * 1e6)
        self._p99s_ms.append(report["p99_us"] / 1e3)

    @property
    def rate(self) -> float:
        return statistics.median(self._rates)

    @property
    def p99_ms(self) -> float:
        return statistics.median(self._p99s_ms)
