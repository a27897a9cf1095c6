"""The log as an auditor reads it, and as an intruder would edit it."""

import base64
import hashlib
import json
import sqlite3
from contextlib import closing, contextmanager
from datetime import datetime
from types import SimpleNamespace


class Entry(dict):
    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no {name} in {self}") from None


class Log:
    def __init__(self, gate):
        self._gate = gate

    def leaves(self):
        return self._gate.cli("log", "show", "--json").stdout.encode().splitlines()

    def entries(self, kind=None):
        entries = [Entry(json.loads(leaf)) for leaf in self.leaves()]
        return [entry for entry in entries if kind in (None, entry.kind)]

    def verified(self, kind=None):
        self._gate.cli("log", "verify")
        return self.entries(kind)

    def checkpoint(self):
        return self._gate.cli("log", "checkpoint").stdout

    def head(self):
        """The size and root that the checkpoint claims."""
        _, size, root = self.checkpoint().splitlines()[:3]
        return int(size), base64.b64decode(root)

    def database(self):
        return _in_postgres(self._gate.store) if self._gate.postgres else self._in_file()

    @contextmanager
    def _in_file(self):
        """Whoever can write the file can also drop the triggers that guard it."""
        with closing(sqlite3.connect(self._gate.data / "sandgate.db", isolation_level=None)) as db:
            for (trigger,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
                db.execute(f'DROP TRIGGER "{trigger}"')
            yield db


@contextmanager
def _in_postgres(url):
    """Takes what sqlite3's connection does."""
    import psycopg  # It is slow to import, and most runs never need it.

    with psycopg.connect(url, autocommit=True) as db:
        yield SimpleNamespace(
            execute=lambda sql, values=None: db.execute(sql.replace("?", "%s"), values),
            executemany=lambda sql, rows: db.cursor().executemany(sql.replace("?", "%s"), rows),
        )


def leaf_hash(entry):
    return hashlib.sha256(b"\0" + entry).digest()


def merkle_root(leaves):
    """RFC 6962, section 2.1."""
    if len(leaves) < 2:
        return leaf_hash(leaves[0]) if leaves else hashlib.sha256().digest()
    split = 1 << ((len(leaves) - 1).bit_length() - 1)
    return hashlib.sha256(b"\1" + merkle_root(leaves[:split]) + merkle_root(leaves[split:])).digest()


def moment(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))
