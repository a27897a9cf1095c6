"""Callers of the admin listener. Every answer of the API is held to the OpenAPI document."""

import json
import re
from types import SimpleNamespace
from urllib.parse import unquote, urlencode

from jsonschema import Draft202012Validator

from .wire import Caller, bearer

ROLES = ("orchestrator", "curator", "auditor", "admin")
ROOT = "/api/v1/"


class Contract:
    """The OpenAPI document that the binary serves."""

    _known = None

    def __init__(self, document):
        self.document = document
        self.operations = {
            (method.upper(), path): operation
            for path, item in document["paths"].items()
            for method, operation in item.items()
        }

    @classmethod
    def of(cls, caller):
        if not cls._known and (reply := caller.get(ROOT + "openapi.json")).status == 200:
            cls._known = cls(reply.json)
        return cls._known

    def operation(self, method, path):
        for (known_method, template), operation in self.operations.items():
            if method == known_method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path):
                return operation
        return None

    def validate(self, schema, value):
        Draft202012Validator(schema | {"components": self.document["components"]}).validate(value)

    def check(self, method, path, reply):
        operation = self.operation(method, path)
        assert operation or reply.status >= 400, f"{method} {path} is not in the document"
        if reply.status >= 400:
            return self.validate({"$ref": "#/components/schemas/Error"}, reply.json)
        response = operation["responses"][str(reply.status)]
        media_type = reply.headers.get_content_type()
        if media_type == "text/plain" or "content" not in response:
            return None
        schema = response["content"][media_type].get("schema", {})
        if "json" in media_type:
            assert schema, f"{operation['operationId']} has no schema"
            for text in reply.body.splitlines() if "ndjson" in media_type else [reply.body]:
                self.validate(schema, json.loads(text))
        return None


class Admin:
    """Someone with an admin token. Paths are below /api/v1/; `raw` asks the listener unchecked."""

    def __init__(self, gate, token):
        self.gate, self.token = gate, token

    @property
    def raw(self):
        return admin_caller(self.gate, bearer(self.token))

    @property
    def contract(self):
        return Contract.of(self.raw)

    def call(self, method, path, /, *, headers=None, **parameters):
        target, body = ROOT + path, None
        if method in ("GET", "DELETE") and parameters:
            words = {name: str(v).lower() if isinstance(v, bool) else v for name, v in parameters.items()}
            target += "?" + urlencode(words, doseq=True)
        elif parameters:
            body = json.dumps(parameters)
        contract = self.contract
        reply = self.raw.request(method, target, headers, body)
        if contract:
            contract.check(method, ROOT + path, reply)
        reply.notes = [unquote(note) for note in reply.headers.get_all("Sandgate-Note", [])]
        return reply

    def ok(self, method, path, /, **parameters):
        """The JSON of a call that must succeed: one value, or a list of its lines."""
        reply = self.call(method, path, **parameters)
        assert reply.status in (200, 201), reply.body
        if "ndjson" in reply.headers.get_content_type():
            return [json.loads(line) for line in reply.body.splitlines()]
        return reply.json

    def get(self, path, /, **parameters):
        return self.ok("GET", path, **parameters)

    def post(self, path, /, **parameters):
        return self.ok("POST", path, **parameters)

    def command(self, *words):
        """A command line with --server, which is not told where the data folder is."""
        return [self.gate.command()[0], *words, "--server", self.gate.admin_url, "--token", self.token]

    def cli(self, *words, **options):
        return self.gate.machine.execute(*self.command(*words), **options)

    def json(self, *words, **options):
        return json.loads(self.cli(*words, "--json", **options).stdout)


def admin_caller(gate, headers):
    return Caller(SimpleNamespace(url=gate.admin_url), headers)
