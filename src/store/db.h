/* One connection to SQLite or PostgreSQL, for one thread at a time. SQL is written only in this folder; the
 * layers above use the transactions and pass rows along. */
#pragma once

#include "base/arena.h"
#include "base/clock.h"

#define DB_ARGS_MAX 32
#define DB_LOCK_WAIT_MS (20 * SECOND_MS)

struct db;

MUST_CHECK struct db *db_open(const char *path, struct err *);
/* Leaves the folder as it is. ERR_NOT_FOUND if the file is missing or empty. */
MUST_CHECK struct db *db_open_to_read(const char *path, struct err *);
/* Reads the whole file. False too if that cannot be done now. */
bool db_is_damaged(const char *path);

/* One connection cannot tell a slow answer from none, so it asks this: before it starts something, and then
 * each second that it waits. */
struct db_sentry {
    bool (*is_silent)(void *context, bool is_waiting);
    void *context;
};

/* What is a file of its own in SQLite shares a schema in PostgreSQL, with its own write lock and version. */
struct db_part {
    const char *name;
    int64_t stall_ms;        /* a writer that is silent for this long loses its transaction; 0 for never */
    int64_t patience_ms;     /* for an answer, if it is to be shorter than a wait for the lock may be */
    struct db_sentry sentry; /* may be empty */
};
/* It connects when it is first used, and again after a failure. The URL must outlive it. */
MUST_CHECK struct db *db_connect(const char *url, struct db_part, struct err *);

/* All by which a connection to that URL might log in. The files need not exist. */
struct db_secrets {
    str_list passwords, files;
};
MUST_CHECK bool db_find_secrets(struct arena *, const char *url, struct db_secrets *out, struct err *);

void db_close(struct db *);
DEFINE_AUTO(struct db *, db_close);

bool db_is_sqlite(const struct db *);

/* Whether its file was removed or replaced. */
bool db_has_moved(struct db *);

/* A write transaction holds the one write lock, across processes, from its start. True from db_commit
 * means that it is on disk. */
MUST_CHECK bool db_begin(struct db *, struct err *);
/* It does not wait for a writer on another machine, but then begins nothing. */
MUST_CHECK bool db_begin_if_free(struct db *, bool *has_begun, struct err *);
MUST_CHECK bool db_begin_snapshot(struct db *, struct err *);
MUST_CHECK bool db_commit(struct db *, struct err *);
/* Writes what the transaction still holds in memory, so that a full disk shows now and not in db_commit. */
MUST_CHECK bool db_flush(struct db *, struct err *);
/* Does nothing outside a transaction. */
void db_rollback(struct db *);

/* For migrate.c. The version of a new database is 0. */
MUST_CHECK bool db_prepare_schema(struct db *, struct err *);
MUST_CHECK bool db_get_version(struct db *, int64_t *out, struct err *);
MUST_CHECK bool db_set_version(struct db *, int64_t version, struct err *);

/* Copies an SQLite database, as the open snapshot sees it if there is one, into an empty file, which it does
 * not sync. Writers are not held up. */
MUST_CHECK bool db_copy(struct db *, const char *path, struct err *);

struct db_value {
    enum {
        DB_END,
        DB_INT,
        DB_TEXT,
        DB_BLOB,
    } type;
    int64_t number;
    struct str bytes; /* borrowed until the statement ends */
};

#define DB_ARGS(...) ((const struct db_value[]){ __VA_ARGS__, { .type = DB_END } })
#define INT_ARG(value)                    \
    {                                     \
        .type = DB_INT, .number = (value) \
    }
#define TEXT_ARG(value)                   \
    {                                     \
        .type = DB_TEXT, .bytes = (value) \
    }
#define BLOB_ARG(value)                   \
    {                                     \
        .type = DB_BLOB, .bytes = (value) \
    }

/* A running query: `AUTO(rows_close) struct rows rows = ...; while (rows_next(&rows)) ...; rows_ok(...)`. */
struct rows {
    struct db *db;
    void *cursor;
    bool failed;
};

/* `sql` is a literal: its prepared statement is kept, and found again by its address. It is written in what
 * both databases take, with ?1 for the first argument. A query's rows may all be in memory at once. */
struct rows db_query(struct db *, const char *sql, const struct db_value args[]);
/* The same for a result of any size. */
struct rows db_scan(struct db *, const char *sql, const struct db_value args[]);
/* In a write transaction, its failure may show only at a later statement or at the commit. */
MUST_CHECK bool db_run(struct db *, const char *sql, const struct db_value args[], struct err *);
MUST_CHECK bool db_run_script(struct db *, const char *sql, struct err *);

bool rows_next(struct rows *);
MUST_CHECK bool rows_ok(struct rows *, struct err *);
/* For a query that should find a row; ERR_NOT_FOUND if it finds none. */
MUST_CHECK bool rows_first(struct rows *, struct err *);
void rows_close_p(struct rows *);

int64_t rows_int(struct rows *, int column);
struct str rows_bytes(struct rows *, int column); /* valid until the next row */
