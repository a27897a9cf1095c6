/* Stores for tests: in the test's folder, or in the PostgreSQL that $SANDGATE_TEST_POSTGRES names. That URL
 * must have a query already. */
#pragma once

#include "base/hash.h"
#include "store/store.h"
#include "support/unit.h"

#include <stdlib.h>

static inline const char *test_postgres(void)
{
    return getenv("SANDGATE_TEST_POSTGRES");
}

/* Null for SQLite. Within a test, one name gives one schema. */
static inline const char *test_store_url(const char *name)
{
    if (!test_postgres())
        return NULL;
    struct sha256 digest = sha256_of(str_from(test_path(name)));
    const char *schema = test_format("unit_%.24s", sha256_hex(&digest).text);
    AUTO(db_close)
    struct db *db = db_connect(test_postgres(), (struct db_part){ .name = "tests" }, &test_err);
    assert_ok(db && db_run_script(db, test_format("CREATE SCHEMA IF NOT EXISTS %s", schema), &test_err));
    return test_format("%s&options=-csearch_path%%3D%s", test_postgres(), schema);
}

static inline struct store *test_store(const char *name)
{
    struct store *store = store_open_at(test_path(name), test_store_url(name), STORE_CREATE, &test_err);
    assert_ok(store);
    return store;
}

/* A connection outside the store's pool. */
static inline struct db *test_db(const char *name)
{
    const char *url = test_store_url(name);
    struct db *db = url ? db_connect(url, (struct db_part){ .name = "main" }, &test_err)
                        : db_open(test_format("%s/sandgate.db", test_path(name)), &test_err);
    assert_ok(db);
    return db;
}
