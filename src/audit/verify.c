#include "audit/verify.h"

#include "audit/admin_token.h"
#include "audit/arrivals_check.h"
#include "audit/entry.h"
#include "audit/events.h"
#include "audit/ledger.h"
#include "audit/seal.h"
#include "audit/side_check.h"
#include "audit/tree_hashes.h"
#include "base/map.h"
#include "base/recent.h"
#include "base/scan.h"
#include "store/order_rows.h"
#include "store/records.h"

#include <inttypes.h>
#include <stdlib.h>

#define VERIFY_MEMORY_MAX (1024 * MIB) /* what grows with the log is two bits an entry, for arrivals */
#define SCRATCH_MAX MIB
#define RECORDS_REMEMBERED 1500000

/* A checkpoint that the tree must pass through. */
struct milestone {
    const char *name;
    struct checkpoint checkpoint;
};

struct walk {
    struct arena *arena;
    struct db *db;
    struct merkle_tree tree;
    LIST(struct milestone) milestones; /* by size, once the walk begins */
    size_t milestones_passed;
    int64_t order_changes;
    struct ledger ledger;
    struct recent records_found;
};

static bool is_text(struct arena *arena, struct str value, struct str expected)
{
    struct err err;
    return scan_text(arena, value, &value, &err) && str_eq(value, expected);
}

static bool check_order(struct walk *walk, const struct log_row *row, struct err *err)
{
    enum order_event_kind kind;
    if (row->sandbox.len || !order_event_kind_named(row->kind, &kind))
        return true;
    walk->order_changes++;
    int64_t id = row->index;
    if (kind == ORDER_LIFT && !scan_int(scan_get(row->entry, "order"), &id))
        return err_set(err, ERR_MISMATCH, "it names no order");
    AUTO(rows_close) struct rows rows = order_rows_select(walk->db, id);
    struct order_row order;
    if (!order_rows_next(&rows, &order))
        return rows_ok(&rows, err) && err_set(err, ERR_MISMATCH, "its order is missing from the database");
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_MAX, err);
    if (!scratch)
        return false;
    return (is_text(scratch, scan_get(row->entry, "line"), order.line) &&
            is_text(scratch, scan_get(row->entry, "profile"), order.profile) &&
            (kind != ORDER_LIFT || order.lifted == row->index)) ||
           err_set(err, ERR_MISMATCH, "its order is not stored as it says");
}

static bool check_named(struct walk *walk, struct str digest, struct err *err)
{
    return recent_meet(&walk->records_found, map_hash(digest)) || records_check_stored(walk->db, digest, err);
}

static bool check_named_records(struct walk *walk, const struct entry_digests *named, struct err *err)
{
    for (size_t i = 0; i < RECORD_MEMBERS; i++)
        if (named->records[i].len && !check_named(walk, entry_unquote(named->records[i]), err))
            return false;
    /* Only one entry names an SBOM, so remembering it would only crowd out others. */
    return !named->document.len || records_check_stored(walk->db, entry_unquote(named->document), err);
}

static bool check_entry(struct walk *walk, const struct log_row *row, struct sha256 *leaf, struct err *err)
{
    struct entry_digests named;
    return entry_check_and_read(row, leaf, &named, err) && ledger_add(&walk->ledger, row, err) &&
           check_order(walk, row, err) && check_named_records(walk, &named, err);
}

static int compare_milestones(const void *a, const void *b)
{
    return ORDER(((const struct milestone *)a)->checkpoint.size,
                 ((const struct milestone *)b)->checkpoint.size);
}

static bool check_milestones_here(struct walk *walk, struct err *err)
{
    for (; walk->milestones_passed < walk->milestones.count; walk->milestones_passed++) {
        const struct milestone *milestone = &walk->milestones.items[walk->milestones_passed];
        if (milestone->checkpoint.size != walk->tree.size)
            break;
        struct sha256 root = merkle_root(&walk->tree);
        if (!sha256_eq(&root, &milestone->checkpoint.root))
            return err_set(err, ERR_MISMATCH, "the first %" PRIu64 " entries are not those that %s signs",
                           walk->tree.size, milestone->name);
    }
    return true;
}

static bool walk_entries(struct walk *walk, struct err *err)
{
    qsort(walk->milestones.items, walk->milestones.count, sizeof(struct milestone), compare_milestones);
    AUTO(rows_close) struct rows rows = log_rows_select(walk->db, STR_NONE, LOG_START, LOG_NO_LIMIT);
    for (struct log_row row; check_milestones_here(walk, err);) {
        if (!log_rows_next(&rows, &row))
            return rows_ok(&rows, err);
        if (row.index != (int64_t)walk->tree.size)
            return err_set(err, ERR_MISMATCH, "entry %" PRIu64 " is missing", walk->tree.size);
        struct sha256 leaf;
        if (!check_entry(walk, &row, &leaf, err))
            return err_wrap(err, "entry %" PRId64, row.index);
        if (!tree_hashes_check_append(walk->db, &walk->tree, &leaf, err))
            return false;
    }
    return false;
}

static bool check_end(const struct walk *walk, const struct log_head *stored, const struct checkpoint *head,
                      struct err *err)
{
    for (size_t i = 0; i < walk->milestones.count; i++) {
        const struct milestone *milestone = &walk->milestones.items[i];
        if (milestone->checkpoint.size > walk->tree.size)
            return err_set(err, ERR_MISMATCH, "the log ends after %" PRIu64 " entries, but %s signs %" PRIu64,
                           walk->tree.size, milestone->name, milestone->checkpoint.size);
    }
    if (walk->tree.size > head->size)
        return err_set(err, ERR_MISMATCH, "the entries from %" PRIu64 " on are not signed", head->size);
    if ((uint64_t)stored->size != head->size || !str_eq(stored->peaks, merkle_peaks(&walk->tree)))
        return err_set(err, ERR_MISMATCH, "the log's head does not match its checkpoint");
    return true;
}

static bool check_seal(void *db, const struct sandbox *sandbox, struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select_recent(db, sandbox->id, "sbom", 1);
    struct log_row seal;
    if (!log_rows_next(&rows, &seal))
        return rows_ok(&rows, err);
    return seal_check(db, &seal, err) || err_wrap(err, "sandbox " STR_FMT, STR_ARG(sandbox->id));
}

/* Each logged change was found stored, so any more are not logged. */
static bool check_no_other_orders(const struct walk *walk, struct err *err)
{
    int64_t stored;
    return order_rows_count_changes(walk->db, &stored, err) &&
           (stored == walk->order_changes ||
            err_set(err, ERR_MISMATCH, "an order was given or lifted without an entry"));
}

static bool expect(struct walk *walk, const char *name, const struct checkpoint *checkpoint, struct err *err)
{
    struct milestone milestone = { name, *checkpoint };
    return LIST_PUSH(walk->arena, &walk->milestones, milestone, err);
}

/* Earlier keys count only once a trusted key, or one of its successors, is known to sign the head. */
static bool open_head(struct walk *walk, struct keyring *ring, struct str note, struct checkpoint *head,
                      struct err *err)
{
    handover_list handovers;
    if (!log_handovers(walk->db, walk->arena, &handovers, err) || !keyring_follow_all(ring, &handovers, err))
        return false;
    if (!keyring_open(ring, note, head, err)) {
        err_wrap(err, "the log's own checkpoint");
        return err_as(err, ERR_MISMATCH);
    }
    for (size_t i = 0; i < handovers.count; i++)
        if (!expect(walk, "a hand-over of its key", &handovers.items[i].last, err))
            return false;
    return keyring_follow_all_back(ring, &handovers, err);
}

static bool expect_saved(struct walk *walk, const struct keyring *ring, const struct verification *trusted,
                         struct err *err)
{
    for (size_t i = 0; i < trusted->saved_count; i++) {
        struct checkpoint saved;
        if (!keyring_open(ring, trusted->saved[i].note, &saved, err))
            return err_wrap(err, "%s", trusted->saved[i].name);
        if (!expect(walk, "the saved checkpoint", &saved, err))
            return false;
    }
    return true;
}

/* Begins the snapshot, and gathers the checkpoints that the entries must give. */
static bool open_checkpoints(struct walk *walk, const char *dir, const struct verification *trusted,
                             struct log_head *stored, struct checkpoint *head, struct err *err)
{
    struct keyring ring = { .arena = walk->arena };
    struct signed_head anchor;
    /* The anchor is read before the snapshot begins, so a running gate cannot put it ahead. */
    return anchor_read(dir, &anchor, err) && db_begin_snapshot(walk->db, err) &&
           log_head_get(walk->db, walk->arena, stored, err) && verification_trust(trusted, &ring, err) &&
           open_head(walk, &ring, stored->checkpoint, head, err) && anchor_check(dir, &anchor, &ring, err) &&
           expect_saved(walk, &ring, trusted, err) && expect(walk, "its own checkpoint", head, err) &&
           expect(walk, ANCHOR_FILE, &(struct checkpoint){ anchor.tree.size, merkle_root(&anchor.tree) },
                  err);
}

static bool hash_records(struct db *db, const atomic_bool *stopping, struct err *err)
{
    AUTO(rows_close) struct rows rows = records_select_all(db);
    for (struct str digest, body; !*stopping && records_next(&rows, &digest, &body);)
        if (!records_check_body(digest, body, err))
            return false;
    return rows_ok(&rows, err);
}

static bool check_arrivals(struct db *db, const atomic_bool *stopping, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(VERIFY_MEMORY_MAX, err);
    struct arrivals_check *check = arena ? arrivals_check_begin(db, arena, err) : NULL;
    if (!check)
        return false;
    AUTO(rows_close) struct rows rows = log_rows_select(db, STR_NONE, LOG_START, LOG_NO_LIMIT);
    for (struct log_row row; !*stopping && log_rows_next(&rows, &row);)
        if (!arrivals_check_entry(check, &row, err))
            return err_wrap(err, "entry %" PRId64, row.index);
    return rows_ok(&rows, err) && arrivals_check_end(check, err);
}

bool log_verify(struct store *store, const struct verification *trusted, struct checkpoint *head,
                struct err *err)
{
    /* Each keeps three connections for long. Several in a serving gate would leave its sandboxes none. */
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    LOCK(&one_at_a_time);
    AUTO(arena_free) struct arena *arena = arena_new(VERIFY_MEMORY_MAX, err);
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct walk walk = { .arena = arena, .db = loan.db, .ledger.db = loan.db };
    struct log_head stored;
    if (!arena || !loan.db || !open_checkpoints(&walk, store_dir(store), trusted, &stored, head, err))
        return false;

    /* Their snapshots begin after ours, and entries and records are only ever added, so they cover it. */
    AUTO(side_check_stop) struct side_check records = { .run = hash_records };
    AUTO(side_check_stop) struct side_check arrivals = { .run = check_arrivals };
    return side_check_start(&records, store, err) && side_check_start(&arrivals, store, err) &&
           recent_start(&walk.records_found, arena, MIN(head->size, RECORDS_REMEMBERED), err) &&
           walk_entries(&walk, err) && check_end(&walk, &stored, head, err) &&
           ledger_settle(&walk.ledger, err) && check_no_other_orders(&walk, err) &&
           admin_tokens_check(loan.db, err) && side_check_finish(&records, err) &&
           (!verification_renders_sboms(trusted, head) ||
            sandbox_rows_visit(loan.db, check_seal, loan.db, err)) &&
           side_check_finish(&arrivals, err);
}
