#include "advisory/import.h"

#include "advisory/record.h"
#include "base/fs.h"
#include "store/news.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define RECORD_MEMORY_MAX (64 * MIB)
#define LOCK_POLL_US 20000
#define MIRROR_POLL_US 200000

struct import {
    struct store *store;
    struct import_observer observer;
    int lock_fd;
    struct loan loan;
    struct import_counts counts;
    bool is_fresh[MIRROR_DIALECT_COUNT];
};

/* What the mirror has under an id. */
struct revision {
    bool exists, is_withdrawn;
    int64_t modified_ms;
};

static bool proceed(struct import *import, struct err *err)
{
    return import->observer.proceed(import->observer.context, &import->counts, err);
}

/* The database's own lock gives up too soon for an import, and cannot be interrupted. */
static bool await_turn(struct import *import, struct err *err)
{
    struct buf path = BUF_ON_STACK(PATH_MAX);
    buf_addf(&path, "%s/advisories.lock", store_dir(import->store));
    import->lock_fd = open(path.ptr, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    while (import->lock_fd < 0 || flock(import->lock_fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return err_errno(err, "lock %s", path.ptr);
        if (!proceed(import, err))
            return false;
        usleep(LOCK_POLL_US);
    }
    return true;
}

/* In a shared store, another machine may be importing too. */
static bool await_mirror(struct import *import, struct err *err)
{
    for (bool has_begun; advisory_rows_begin_import(import->loan.db, &has_begun, err);) {
        if (has_begun)
            return true;
        if (!proceed(import, err))
            break;
        usleep(MIRROR_POLL_US);
    }
    return false;
}

struct import *import_begin(struct store *store, const struct import_observer *observer, struct err *err)
{
    AUTO(import_free) struct import *import = malloc(sizeof *import);
    if (!import) {
        err_no_memory(err);
        return NULL;
    }
    *import = (struct import){ .store = store, .observer = *observer, .lock_fd = -1 };
    if (!await_turn(import, err))
        return NULL;
    import->loan = store_borrow_mirror(store, STORE_CREATE, err);
    return import->loan.db && await_mirror(import, err) ? TAKE(import) : NULL;
}

void import_free(struct import *import)
{
    if (!import)
        return;
    if (import->loan.db)
        advisory_rows_end_import(import->loan.db);
    store_return_p(&import->loan);
    fd_close_p(&import->lock_fd);
    free(import);
}

static bool find_revision(struct db *db, struct str id, struct revision *out, struct err *err)
{
    AUTO(rows_close) struct rows rows = advisory_rows_select(db, id);
    struct advisory_row row = { 0 };
    bool exists = advisory_rows_next(&rows, &row, NULL);
    *out = (struct revision){ exists, row.is_withdrawn, row.modified_ms };
    return rows_ok(&rows, err);
}

/* Some databases withdraw a record and leave its `modified` as it was. */
static bool supersedes(const struct advisory_row *row, const struct revision *old)
{
    return !old->exists || row->modified_ms > old->modified_ms ||
           (row->modified_ms == old->modified_ms && row->is_withdrawn && !old->is_withdrawn);
}

static bool replace(struct db *db, const struct record *record, const struct revision *old, struct err *err)
{
    const struct advisory_row *row = &record->row;
    if ((old->exists && !advisory_rows_remove(db, row->id, err)) || !advisory_rows_insert(db, row, err))
        return false;
    for (size_t i = 0; !row->is_withdrawn && i < record->packages.count; i++)
        if (!advisory_rows_insert_affected(db, row, &record->packages.items[i], err))
            return false;
    return true;
}

static bool count(struct import *import, int64_t *outcome, struct err *err)
{
    ++*outcome;
    import->counts.read++;
    return proceed(import, err);
}

/* A record about none of our packages still matters if it replaces one that was, or is a bare withdrawal. */
static bool apply(struct import *import, const struct record *record, struct err *err)
{
    struct import_counts *counts = &import->counts;
    const struct advisory_row *row = &record->row;
    struct revision old;
    if (!find_revision(import->loan.db, row->id, &old, err))
        return false;
    for (size_t i = 0; i < record->packages.count; i++)
        import_vouch_for(import, dialect_named(record->packages.items[i].ecosystem));
    if (!record->packages.count && !old.exists && (record->is_foreign || !row->is_withdrawn))
        return count(import, &counts->skipped, err);
    if (!supersedes(row, &old))
        return count(import, &counts->unchanged, err);
    int64_t *outcome = row->is_withdrawn ? &counts->withdrawn
                       : old.exists      ? &counts->updated
                                         : &counts->added;
    return replace(import->loan.db, record, &old, err) && count(import, outcome, err);
}

bool import_record(struct import *import, struct str path, struct str bytes, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(RECORD_MEMORY_MAX, err);
    struct record record;
    if (!arena)
        return false;
    if (record_read(arena, path, bytes, &record, err))
        return apply(import, &record, err);
    return (err->kind == ERR_INVALID || err->kind == ERR_TOO_BIG) && import_pass_over(import, err->text, err);
}

bool import_pass_over(struct import *import, const char *problem, struct err *err)
{
    import->observer.complain(import->observer.context, &import->counts, problem);
    return count(import, &import->counts.unusable, err);
}

void import_vouch_for(struct import *import, const struct dialect *dialect)
{
    for (size_t i = 0; i < MIRROR_DIALECT_COUNT; i++)
        import->is_fresh[i] |= mirror_dialects[i] == dialect;
}

const struct import_counts *import_counts(const struct import *import)
{
    return &import->counts;
}

bool import_has_changes(const struct import *import)
{
    return import->counts.added || import->counts.updated || import->counts.withdrawn;
}

bool import_prepare(struct import *import, int64_t now_ms, struct err *err)
{
    struct db *db = import->loan.db;
    for (size_t i = 0; i < MIRROR_DIALECT_COUNT; i++) {
        const char *ecosystem = mirror_dialects[i]->id;
        if ((import_has_changes(import) && !advisory_rows_recount(db, ecosystem, err)) ||
            (import->is_fresh[i] && !advisory_rows_set_imported(db, ecosystem, now_ms, err)))
            return false;
    }
    return db_flush(db, err);
}

bool import_commit(struct import *import, struct err *err)
{
    /* It is news even without a change, since the last import may have died before it could tell. */
    return news_commit(import->store, import->loan.db, NEWS_OF_PACKAGES, err);
}
