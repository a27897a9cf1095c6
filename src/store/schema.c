#include "store/schema.h"

#include "store/migrate.h"

/* A released migration never changes; a change to the schema is a new one at the end.
 * Times are milliseconds since 1970, and digests in TEXT columns are hex. */
static const char *const migrations[] = {
    "CREATE TABLE meta (key TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);"

    /* `entry` is the leaf. The other columns repeat what it says, and `log verify` holds them to it. */
    "CREATE TABLE log ("
    "  idx INTEGER NOT NULL PRIMARY KEY, sandbox TEXT NOT NULL, seq BIGINT NOT NULL, kind TEXT NOT NULL,"
    "  leaf BLOB NOT NULL, entry TEXT NOT NULL);"
    "CREATE INDEX log_by_sandbox ON log (sandbox, idx);"
    "CREATE INDEX log_by_kind ON log (sandbox, kind, idx) WHERE kind <> 'deliver';"
    "CREATE TABLE log_head ("
    "  id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1), size BIGINT NOT NULL, peaks BLOB NOT NULL,"
    "  checkpoint TEXT NOT NULL);"

    /* What entries name by digest: facts records, policy texts and sealed SBOMs. */
    "CREATE TABLE records (sha256 TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL);"

    "CREATE TABLE sandboxes ("
    "  id TEXT NOT NULL PRIMARY KEY, token_sha256 TEXT NOT NULL UNIQUE, profile TEXT NOT NULL,"
    "  owner TEXT NOT NULL, labels TEXT NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL,"
    "  closed BIGINT NOT NULL, sbom TEXT NOT NULL, entries BIGINT NOT NULL, refusals BIGINT NOT NULL);"
    "CREATE INDEX open_sandboxes ON sandboxes (expires) WHERE closed = 0;"

    "CREATE TABLE pins ("
    "  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, size BIGINT NOT NULL,"
    "  sha256 TEXT NOT NULL, sha512 TEXT NOT NULL, listed_kind TEXT NOT NULL, listed TEXT NOT NULL,"
    "  record TEXT NOT NULL, PRIMARY KEY (origin, package, file));"
    "CREATE TABLE sightings ("
    "  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, listed TEXT NOT NULL,"
    "  seen BIGINT NOT NULL, PRIMARY KEY (origin, package, file, listed));"
    "CREATE TABLE baselines (starts BIGINT NOT NULL, ends BIGINT NOT NULL);",

    /* `id` and `lifted` are indexes in the log; `lifted` is 0 while the order is in force. */
    "CREATE TABLE orders ("
    "  id INTEGER NOT NULL PRIMARY KEY, profile TEXT NOT NULL, line TEXT NOT NULL, lifted BIGINT NOT NULL);"
    "CREATE INDEX orders_by_lift ON orders (lifted);"
    "CREATE TABLE scope_uses ("
    "  origin TEXT NOT NULL, package TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (origin, package));",

    /* An empty `origin` in `phantoms` is an imported miss. A tally saves counting a sandbox's names. */
    "CREATE TABLE phantoms ("
    "  ecosystem TEXT NOT NULL, package TEXT NOT NULL, origin TEXT NOT NULL, missed BIGINT NOT NULL,"
    "  PRIMARY KEY (ecosystem, package, origin));"
    "CREATE TABLE phantom_debuts ("
    "  ecosystem TEXT NOT NULL, package TEXT NOT NULL, origin TEXT NOT NULL, appeared BIGINT NOT NULL,"
    "  PRIMARY KEY (ecosystem, package, origin));"
    "CREATE TABLE phantom_askers ("
    "  ecosystem TEXT NOT NULL, package TEXT NOT NULL, sandbox TEXT NOT NULL,"
    "  PRIMARY KEY (ecosystem, package, sandbox));"
    "CREATE TABLE phantom_tallies (sandbox TEXT NOT NULL PRIMARY KEY, names BIGINT NOT NULL);",

    /* `claim` and `basis` are digests of what the listing said when the row was made. */
    "CREATE TABLE inspections ("
    "  sha256 TEXT NOT NULL, claim TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (sha256, claim));"
    "CREATE TABLE copies ("
    "  original TEXT NOT NULL PRIMARY KEY, size BIGINT NOT NULL, sha256 TEXT NOT NULL, sha1 TEXT NOT NULL,"
    "  sha512 TEXT NOT NULL);"
    "CREATE TABLE provenances ("
    "  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, basis TEXT NOT NULL,"
    "  trust TEXT NOT NULL, expires BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (origin, package, "
    "file));",

    /* The hash of the 256^level entries from idx * 256^level on. */
    "CREATE TABLE tree_hashes ("
    "  level INTEGER NOT NULL, idx BIGINT NOT NULL, hash BLOB NOT NULL, PRIMARY KEY (level, idx))"
    "  WITHOUT ROWID;",

    /* See audit/arrivals.h. It starts empty, and catches up in short transactions. */
    "CREATE TABLE arrivals ("
    "  package TEXT NOT NULL, sandbox TEXT NOT NULL, file BIGINT NOT NULL, idx BIGINT NOT NULL,"
    "  PRIMARY KEY (package, sandbox, file)) WITHOUT ROWID;"
    "CREATE TABLE mentions ("
    "  kind INTEGER NOT NULL, target TEXT NOT NULL, debut BIGINT NOT NULL, position BIGINT NOT NULL,"
    "  detail TEXT NOT NULL, package TEXT NOT NULL, file BIGINT NOT NULL,"
    "  PRIMARY KEY (kind, target, debut, position)) WITHOUT ROWID;"
    "CREATE TABLE arrivals_extent (id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1), size BIGINT NOT NULL);",

    "ALTER TABLE sandboxes ADD COLUMN as_of BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE sandboxes ADD COLUMN replay TEXT NOT NULL DEFAULT '';",

    /* `id` and `revoked` are indexes in the log; `revoked` is 0 until it is. */
    "CREATE TABLE admin_tokens ("
    "  id INTEGER NOT NULL PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, role TEXT NOT NULL, name TEXT NOT NULL,"
    "  created BIGINT NOT NULL, expires BIGINT NOT NULL, revoked BIGINT NOT NULL);",

    /* `low` and `high` are the 16 bytes of a range's first and last address. */
    "ALTER TABLE sandboxes ADD COLUMN addresses TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE sandboxes ADD COLUMN socket TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE sandboxes ADD COLUMN quotas TEXT NOT NULL DEFAULT '';"
    "CREATE INDEX sandboxes_by_socket ON sandboxes (socket) WHERE socket <> '';"
    "CREATE INDEX sockets_by_closing ON sandboxes (closed) WHERE socket <> '';"
    "CREATE TABLE sandbox_addresses ("
    "  low BLOB NOT NULL, high BLOB NOT NULL, sandbox TEXT NOT NULL, PRIMARY KEY (low, high)) WITHOUT ROWID;",

    "CREATE TABLE admin_sessions ("
    "  sha256 TEXT NOT NULL PRIMARY KEY, token_id BIGINT NOT NULL, expires BIGINT NOT NULL,"
    "  idle_until BIGINT NOT NULL);",

    /* See audit/deliveries.h. It starts empty. */
    "CREATE TABLE last_deliveries (package TEXT NOT NULL PRIMARY KEY, delivered BIGINT NOT NULL) WITHOUT "
    "ROWID;",

    "CREATE INDEX sandboxes_by_creation ON sandboxes (created, id);",

    /* These two have rows only in PostgreSQL; see news.h and shared_files.h. */
    "CREATE TABLE news (topic INTEGER NOT NULL PRIMARY KEY, edition BIGINT NOT NULL);"
    "CREATE TABLE shared_files (name TEXT NOT NULL PRIMARY KEY, record TEXT NOT NULL);",

    /* See webhook/outbox.h. */
    "CREATE TABLE webhooks ("
    "  name TEXT NOT NULL PRIMARY KEY, unread BIGINT NOT NULL, leased BIGINT NOT NULL,"
    "  paused BIGINT NOT NULL, streak BIGINT NOT NULL, delivered BIGINT NOT NULL, failures BIGINT NOT NULL,"
    "  abandoned BIGINT NOT NULL, succeeded BIGINT NOT NULL, failed BIGINT NOT NULL, error TEXT NOT NULL);"
    "CREATE TABLE webhook_messages ("
    "  webhook TEXT NOT NULL, idx BIGINT NOT NULL, priority BIGINT NOT NULL, queued BIGINT NOT NULL,"
    "  attempts BIGINT NOT NULL, due BIGINT NOT NULL, PRIMARY KEY (webhook, idx));"
    "CREATE INDEX webhook_messages_in_turn ON webhook_messages (webhook, priority, due, idx);",

    /* See audit/review.h. An item is open until the first of its three times, then waiting, then audited. */
    "CREATE TABLE review_items ("
    "  id BIGINT NOT NULL PRIMARY KEY, ecosystem TEXT NOT NULL, name TEXT NOT NULL, rule TEXT NOT NULL,"
    "  raised BIGINT NOT NULL, announced BIGINT NOT NULL, entries BIGINT NOT NULL, sandboxes BIGINT NOT NULL,"
    "  requests BIGINT NOT NULL, first_met BIGINT NOT NULL, last_met BIGINT NOT NULL,"
    "  open_until BIGINT NOT NULL, waiting_until BIGINT NOT NULL, pending_until BIGINT NOT NULL,"
    "  settled TEXT NOT NULL, UNIQUE (ecosystem, name, rule));"
    "CREATE INDEX pending_reviews ON review_items (pending_until, waiting_until, open_until);"
    "CREATE TABLE review_cases ("
    "  item BIGINT NOT NULL, profile TEXT NOT NULL, version TEXT NOT NULL, state TEXT NOT NULL,"
    "  eligible BIGINT NOT NULL, raised BIGINT NOT NULL, sandbox TEXT NOT NULL, outcome TEXT NOT NULL,"
    "  detail TEXT NOT NULL, entries BIGINT NOT NULL, first_met BIGINT NOT NULL, last_met BIGINT NOT NULL,"
    "  PRIMARY KEY (item, profile, version));"
    "CREATE INDEX review_cases_by_sandbox ON review_cases (sandbox, outcome);"
    "CREATE TABLE review_askers ("
    "  item BIGINT NOT NULL, sandbox TEXT NOT NULL, entries BIGINT NOT NULL, last_met BIGINT NOT NULL,"
    "  PRIMARY KEY (item, sandbox)) WITHOUT ROWID;"
    "CREATE TABLE review_entries ("
    "  item BIGINT NOT NULL, kind TEXT NOT NULL, idx BIGINT NOT NULL, PRIMARY KEY (item, kind, idx))"
    "  WITHOUT ROWID;",
};

bool schema_migrate(struct db *db, struct err *err)
{
    return db_migrate(db, migrations, COUNT(migrations), err);
}

bool schema_check(struct db *db, struct err *err)
{
    size_t version = 0;
    return db_read_version(db, COUNT(migrations), &version, err) &&
           (version || err_set(err, ERR_NOT_FOUND, "the database is empty"));
}
