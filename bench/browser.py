"""Makes a page's calls as the console does, but one after another."""

import http.client
import json
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode, urlsplit

from . import BenchError

# As in console/parts/table.js.
PAGE_ROWS = 50
CALLS_FOR_A_PAGE = 40


class Answer(NamedTuple):
    body: bytes
    headers: http.client.HTTPMessage

    @property
    def json(self) -> Any:
        if "ndjson" in self.headers.get_content_type():
            return [json.loads(line) for line in self.body.splitlines()]
        return json.loads(self.body)


class Browser:
    def __init__(self, url: str, token: str) -> None:
        self.calls = 0
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=300)
        self._headers = {"Accept": "application/json"}
        session = self.send("POST", "/session", {"token": token})
        self._headers["Cookie"] = session.headers["Set-Cookie"].partition(";")[0]
        self._headers["Sandgate-CSRF"] = session.json["csrf"]

    def close(self) -> None:
        self._connection.close()

    def send(self, method: str, target: str, body: Mapping[str, object] | None = None) -> Answer:
        self.calls += 1
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        self._connection.request(method, target, json.dumps(body) if body else None, headers)
        reply = self._connection.getresponse()
        answer = Answer(reply.read(), reply.headers)
        if reply.status not in (200, 201):
            raise BenchError(f"{method} {target} got {reply.status}: {answer.body[:500]!r}")
        return answer

    def get(self, path: str, /, **query: object) -> Answer:
        return self.send("GET", f"/api/v1/{path}?{urlencode(query)}")

    def post(self, path: str, /, **body: object) -> Answer:
        return self.send("POST", f"/api/v1/{path}", body)

    def rows(self, path: str, /, **query: object) -> list[Any]:
        """One page of a list, which may take several calls to fill."""
        rows: list[Any] = []
        for _ in range(CALLS_FOR_A_PAGE):
            answer = self.get(path, **query, limit=PAGE_ROWS - len(rows))
            rows += answer.json
            if len(rows) == PAGE_ROWS or "Sandgate-Next" not in answer.headers:
                break
            query["after"] = unquote(answer.headers["Sandgate-Next"])
        return rows
