"""A long log in no time, written as a gate would that stores no hashes above the leaves."""

import base64

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from .log import leaf_hash, merkle_root


def sign(gate, size, root):
    name, key_id, seed = (gate.data / "log.key").read_text().strip().split("+", 4)[2:]
    text = f"{name}\n{size}\n{base64.b64encode(root).decode()}\n"
    signature = Ed25519PrivateKey.from_private_bytes(base64.b64decode(seed)[1:]).sign(text.encode())
    return f"{text}\n\N{EM DASH} {name} {base64.b64encode(bytes.fromhex(key_id) + signature).decode()}\n"


def peaks(leaves):
    while leaves:
        size = 1 << (len(leaves).bit_length() - 1)
        yield merkle_root(leaves[:size])
        leaves = leaves[size:]


def pad_log(gate, size):
    """Adds entries of the gate's own until the log has `size`, and returns all its leaves."""
    leaves = gate.log.leaves()
    first = len(leaves)
    form = b'{"v":1,"index":%d,"kind":"baseline","time":"2026-01-01T00:00:00.000Z"}'
    leaves += [form % index for index in range(first, size)]
    rows = ((index, leaf_hash(leaves[index]), leaves[index].decode()) for index in range(first, size))
    head = (size, b"".join(peaks(leaves)), sign(gate, size, merkle_root(leaves)))
    with gate.log.database() as db:
        db.execute("BEGIN")
        db.executemany("INSERT INTO log VALUES (?, '', 0, 'baseline', ?, ?)", rows)
        db.execute("UPDATE log_head SET size = ?, peaks = ?, checkpoint = ?", head)
        db.execute("COMMIT")
    return leaves
