-- The database as version 0.1.0 made it. This file never changes.
CREATE TABLE meta (key TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE log (
  idx INTEGER NOT NULL PRIMARY KEY, sandbox TEXT NOT NULL, seq BIGINT NOT NULL, kind TEXT NOT NULL,
  leaf BLOB NOT NULL, entry TEXT NOT NULL);
CREATE INDEX log_by_sandbox ON log (sandbox, idx);
CREATE INDEX log_by_kind ON log (sandbox, kind, idx) WHERE kind <> 'deliver';
CREATE TABLE log_head (
  id INTEGER NOT NULL PRIMARY KEY CHECK (id = 1), size BIGINT NOT NULL, peaks BLOB NOT NULL,
  checkpoint TEXT NOT NULL);
CREATE TABLE records (sha256 TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE sandboxes (
  id TEXT NOT NULL PRIMARY KEY, token_sha256 TEXT NOT NULL UNIQUE, profile TEXT NOT NULL,
  owner TEXT NOT NULL, labels TEXT NOT NULL, created BIGINT NOT NULL, expires BIGINT NOT NULL,
  closed BIGINT NOT NULL, sbom TEXT NOT NULL, entries BIGINT NOT NULL, refusals BIGINT NOT NULL);
CREATE INDEX open_sandboxes ON sandboxes (expires) WHERE closed = 0;
CREATE TABLE pins (
  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, size BIGINT NOT NULL,
  sha256 TEXT NOT NULL, sha512 TEXT NOT NULL, listed_kind TEXT NOT NULL, listed TEXT NOT NULL,
  record TEXT NOT NULL, PRIMARY KEY (origin, package, file));
CREATE TABLE sightings (
  origin TEXT NOT NULL, package TEXT NOT NULL, file TEXT NOT NULL, listed TEXT NOT NULL,
  seen BIGINT NOT NULL, PRIMARY KEY (origin, package, file, listed));
CREATE TABLE baselines (starts BIGINT NOT NULL, ends BIGINT NOT NULL);
PRAGMA user_version = 1;
