/* What db.c asks of SQLite and of PostgreSQL. A driver's connection starts with a `struct db`. */
#pragma once

#include "store/db.h"

struct db {
    const struct db_driver *driver;
};

/* Each does what its namesake in db.h says. Those without an `err` leave their failure to `fail`.
 * `has_moved`, `begin_if_free` and `prepare_schema` may be null. */
struct db_driver {
    void (*close)(struct db *);
    bool (*fail)(struct db *, struct err *);
    bool (*has_moved)(struct db *);

    bool (*begin)(struct db *);
    bool (*begin_if_free)(struct db *, bool *has_begun);
    bool (*begin_snapshot)(struct db *);
    bool (*commit)(struct db *);
    bool (*flush)(struct db *, struct err *);
    void (*rollback)(struct db *);

    bool (*prepare_schema)(struct db *);
    bool (*get_version)(struct db *, int64_t *out);
    bool (*set_version)(struct db *, int64_t version);

    bool (*run)(struct db *, const char *sql, const struct db_value args[]);
    bool (*run_script)(struct db *, const char *sql);
    struct rows (*query)(struct db *, const char *sql, const struct db_value args[]);
    struct rows (*scan)(struct db *, const char *sql, const struct db_value args[]);

    bool (*next)(struct rows *);
    void (*close_rows)(struct rows *);
    int64_t (*get_int)(struct rows *, int column);
    struct str (*get_bytes)(struct rows *, int column);
};

extern const struct db_driver sqlite_driver;

/* A driver's prepared statements, by the address of their SQL. */
struct statements {
    struct statement {
        const char *sql;
        void *handle;
    } * items;
    size_t count, capacity;
};

/* Null if it is not there. */
struct statement *statements_find(const struct statements *, const char *sql);
/* Null for lack of memory. */
struct statement *statements_add(struct statements *, const char *sql);
