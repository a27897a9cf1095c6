#include "audit/recall.h"

#include "base/clock.h"
#include "base/scan.h"
#include "model/purl.h"

#include <inttypes.h>

#define RECEPTION_MEMORY_MAX (2048 * MIB)

/* A gate of an earlier release may go on appending without indexing. */
bool recall_begin(struct recall *recall, struct store *store, struct arena *arena,
                  const struct catch_up_observer *observer, struct err *err)
{
    int64_t indexed;
    do {
        recall_end_p(recall);
        if (!arrivals_complete(store, observer, err) || !(recall->loan = store_borrow(store, err)).db ||
            !db_begin_snapshot(recall->loan.db, err) ||
            !arrival_rows_extent(recall->loan.db, &indexed, &recall->log_size, err))
            return false;
    } while (indexed != recall->log_size);
    recall->ancestry = (struct ancestry){ recall->loan.db, arena, .kin.arena = arena };
    return mention_rows_count(recall->loan.db, MENTION_UNSEARCHED, &recall->unsearched_files, err);
}

void recall_end_p(struct recall *recall)
{
    store_return_p(&recall->loan);
}

bool recall_next_name(struct recall *recall, struct arena *arena, struct indexed_release *release,
                      struct err *err)
{
    struct str after = STR_NONE;
    /* Versions are percent-encoded, so none reaches this character. */
    if ((release->key.len && !arena_printf(arena, &after, err, STR_FMT "@\x7f", STR_ARG(release->stem))) ||
        !arrival_rows_next_package(recall->loan.db, arena, after, &release->key, err))
        return false;
    return !release->key.len || release_of_key(arena, release->key, release, err);
}

bool recall_releases(struct recall *recall, struct arena *arena, const struct dialect *dialect,
                     struct str name, indexed_release_list *out, struct err *err)
{
    struct buf text = buf_start(arena, PURL_TEXT_MAX);
    struct str key;
    buf_add_purl(&text, dialect->id, name, STR_NONE);
    buf_addc(&text, '?'); /* the character before "@" */
    if (!buf_finish(&text, &key, err))
        return false;
    for (struct str stem = str_head(key, key.len - 1);
         arrival_rows_next_package(recall->loan.db, arena, key, &key, err);) {
        struct indexed_release release;
        if (!str_eq(str_before(key, '@'), stem))
            return true;
        if (!release_of_key(arena, key, &release, err) || !LIST_PUSH(arena, out, release, err))
            break;
    }
    return false;
}

bool recall_read_sandbox(struct recall *recall, struct arena *arena, struct reception *reception,
                         struct err *err)
{
    return sandbox_rows_by_id(recall->loan.db, arena, reception->sandbox.id, &reception->sandbox, err) ||
           (err->kind == ERR_NOT_FOUND && err_as(err, ERR_MISMATCH));
}

bool recall_read_entry(struct recall *recall, struct arena *arena, struct reception *reception,
                       struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select(recall->loan.db, STR_NONE, reception->index - 1, 1);
    struct log_row row;
    struct str entry, time, package;
    const struct scan_field fields[] = { { "time", &time },
                                         { "package", &package },
                                         { "file", &reception->file },
                                         { "sha256", &reception->sha256 } };
    bool found = log_rows_next(&rows, &row);
    if (!rows_ok(&rows, err) || (found && !(arena_copy(arena, row.entry, &entry, err) &&
                                            scan_texts(arena, entry, fields, COUNT(fields), err))))
        return false;
    return (found && row.index == reception->index && str_eq(row.sandbox, reception->sandbox.id) &&
            str_eq(package, reception->package) && time_parse(time, &reception->time_ms)) ||
           err_set(err, ERR_MISMATCH, "entry %" PRId64 " is not as it was indexed; run `sandgate log verify`",
                   reception->index);
}

bool recall_trace(struct recall *recall, struct arena *arena, struct reception *reception, struct err *err)
{
    struct descent descent;
    if (!ancestry_trace(&recall->ancestry, arena, reception->sandbox.id, reception->package, &descent, err))
        return false;
    reception->path = descent.path;
    if (!reception->bundled_at.len) {
        reception->parents = descent.parents;
        reception->path.count--;
    }
    return true;
}

struct visitor {
    reception_visitor *visit;
    void *context;
};

static bool visit_arrival(const struct arrival_row *arrival, struct str bundled_at, struct visitor visitor,
                          struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(RECEPTION_MEMORY_MAX, err);
    struct reception reception = { arrival->package, bundled_at, arrival->index,
                                   .sandbox.id = arrival->sandbox };
    return arena && (!bundled_at.len || LIST_PUSH(arena, &reception.parents, arrival->package, err)) &&
           visitor.visit(visitor.context, arena, &reception, err);
}

/* With a copy, only those of the file that bundles it. */
static bool visit_arrivals(struct recall *recall, struct str package, const struct mention_row *copy,
                           struct visitor visitor, struct err *err)
{
    struct str bundled_at = !copy ? STR_NONE : copy->detail.len ? copy->detail : STR(".");
    AUTO(rows_close) struct rows rows = arrival_rows_select(recall->loan.db, package);
    for (struct arrival_row arrival; arrival_rows_next(&rows, &arrival);)
        if ((!copy || copy->file == arrival.file) && !visit_arrival(&arrival, bundled_at, visitor, err))
            return false;
    return rows_ok(&rows, err);
}

/* Tracing reads mentions too, so these are taken out first. */
static bool read_copies(struct db *db, struct arena *arena, struct str key, mention_list *out,
                        struct err *err)
{
    AUTO(rows_close) struct rows rows = mention_rows_select(db, MENTION_BUNDLED, key);
    for (struct mention_row copy; mention_rows_next(&rows, &copy);)
        if (!arena_copy(arena, copy.package, &copy.package, err) ||
            !arena_copy(arena, copy.detail, &copy.detail, err) || !LIST_PUSH(arena, out, copy, err))
            return false;
    return rows_ok(&rows, err);
}

bool recall_visit(struct recall *recall, const struct indexed_release *release, reception_visitor *visit,
                  void *context, struct err *err)
{
    struct visitor visitor = { visit, context };
    AUTO(arena_free) struct arena *arena = arena_new(MENTIONS_MEMORY_MAX, err);
    mention_list copies = { 0 };
    bool ok = arena && read_copies(recall->loan.db, arena, release->key, &copies, err) &&
              visit_arrivals(recall, release->key, NULL, visitor, err);
    for (size_t i = 0; ok && i < copies.count; i++)
        ok = visit_arrivals(recall, copies.items[i].package, &copies.items[i], visitor, err);
    return ok;
}
