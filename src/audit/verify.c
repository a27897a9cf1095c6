#include "audit/verify.h"

#include "audit/arrivals_check.h"
#include "audit/entry.h"
#include "audit/events.h"
#include "audit/seal.h"
#include "audit/tree_hashes.h"
#include "base/map.h"
#include "base/scan.h"
#include "store/order_rows.h"
#include "store/records.h"

#include <inttypes.h>

#define VERIFY_MEMORY_MAX (4096 * (uint64_t)MIB)

/* A checkpoint that the tree must pass through. */
struct milestone {
    const char *name;
    struct checkpoint checkpoint;
};

struct sequence {
    struct str id;
    struct str state; /* its last `open` or `update` entry */
    int64_t last_seq;
    bool closed;
};

struct walk {
    struct arena *arena;
    struct db *db;
    struct merkle_tree tree;
    LIST(struct milestone) milestones;
    struct map sequences;       /* by sandbox */
    struct map records_checked; /* by digest */
    int64_t order_changes;
    struct arrivals_check *arrivals;
};

static struct sequence *start_sequence(struct walk *walk, const struct log_row *opening, struct err *err)
{
    struct sequence *sequence = ARENA_NEW(walk->arena, struct sequence, 1, err);
    bool ok = sequence && arena_copy(walk->arena, opening->sandbox, &sequence->id, err) &&
              map_put(&walk->sequences, sequence->id, sequence, err);
    return ok ? sequence : NULL;
}

static bool check_sequence(struct walk *walk, const struct log_row *row, struct err *err)
{
    if (!row->sandbox.len)
        return true;
    struct sequence *sequence = map_get(&walk->sequences, row->sandbox);
    if (!sequence && !(sequence = start_sequence(walk, row, err)))
        return false;
    if (sequence->closed || row->seq != sequence->last_seq + 1)
        return err_set(err, ERR_MISMATCH, "it is out of sequence for sandbox " STR_FMT,
                       STR_ARG(row->sandbox));
    sequence->last_seq = row->seq;
    sequence->closed = str_is(row->kind, "close");
    bool states_it = str_is(row->kind, "open") || str_is(row->kind, "update");
    return !states_it || arena_copy(walk->arena, row->entry, &sequence->state, err);
}

static bool check_record(struct walk *walk, struct str value, struct err *err)
{
    struct str digest, body;
    if (!scan_text(walk->arena, value, &digest, err))
        return false;
    if (!digest.len || map_get(&walk->records_checked, digest))
        return true;
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    return scratch && records_get(walk->db, scratch, digest, &body, err) &&
           arena_copy(walk->arena, digest, &digest, err) &&
           map_put(&walk->records_checked, digest, walk, err);
}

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
    return (is_text(walk->arena, scan_get(row->entry, "line"), order.line) &&
            is_text(walk->arena, scan_get(row->entry, "profile"), order.profile) &&
            (kind != ORDER_LIFT || order.lifted == row->index)) ||
           err_set(err, ERR_MISMATCH, "its order is not stored as it says");
}

static bool check_entry(struct walk *walk, const struct log_row *row, struct sha256 *leaf, struct err *err)
{
    struct str record, inspection, policy;
    const struct scan_field fields[] = { { "record", &record },
                                         { "inspection", &inspection },
                                         { "policy", &policy } };
    scan_fields(row->entry, fields, COUNT(fields));
    return entry_check_row(row, leaf, err) && check_sequence(walk, row, err) && check_order(walk, row, err) &&
           check_record(walk, record, err) && check_record(walk, inspection, err) &&
           check_record(walk, policy, err) && arrivals_check_entry(walk->arrivals, row, err);
}

static bool check_milestones_here(const struct walk *walk, struct err *err)
{
    for (size_t i = 0; i < walk->milestones.count; i++) {
        const struct milestone *milestone = &walk->milestones.items[i];
        if (milestone->checkpoint.size != walk->tree.size)
            continue;
        struct sha256 root = merkle_root(&walk->tree);
        if (!sha256_eq(&root, &milestone->checkpoint.root))
            return err_set(err, ERR_MISMATCH, "the first %" PRIu64 " entries are not those that %s signs",
                           walk->tree.size, milestone->name);
    }
    return true;
}

static bool walk_entries(struct walk *walk, struct err *err)
{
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

static bool is_as_logged(struct arena *arena, const struct sandbox *sandbox, const struct sequence *logged)
{
    struct str state = logged->state;
    return logged->last_seq == sandbox->entries && logged->closed == (sandbox->closed_ms != 0) &&
           is_text(arena, scan_get(state, "profile"), sandbox->profile) &&
           is_text(arena, scan_get(state, "owner"), sandbox->owner) &&
           str_eq(scan_get(state, "labels"), sandbox->labels) &&
           is_text(arena, scan_get(state, "expires_at"), str_from(time_text(sandbox->expires_ms).text));
}

static bool check_sandbox(struct walk *walk, const struct sandbox *sandbox, struct err *err)
{
    const struct sequence *logged = map_get(&walk->sequences, sandbox->id);
    AUTO(rows_close) struct rows rows = log_rows_select_recent(walk->db, sandbox->id, "sbom", 1);
    struct log_row seal = { 0 };
    bool sealed = log_rows_next(&rows, &seal);
    if (!rows_ok(&rows, err))
        return false;
    if (!logged || !is_as_logged(walk->arena, sandbox, logged) ||
        !is_text(walk->arena, scan_get(seal.entry, "sha256"), sandbox->sbom))
        return err_set(err, ERR_MISMATCH, "it is not stored as its entries say");
    return !sealed || seal_check(walk->db, &seal, err);
}

static bool check_sandboxes(struct walk *walk, struct err *err)
{
    sandbox_list stored;
    if (!sandbox_rows_all(walk->db, walk->arena, &stored, err))
        return false;
    for (size_t i = 0; i < stored.count; i++)
        if (!check_sandbox(walk, &stored.items[i], err))
            return err_wrap(err, "sandbox " STR_FMT, STR_ARG(stored.items[i].id));
    return stored.count == walk->sequences.count ||
           err_set(err, ERR_MISMATCH, "a sandbox of the log is missing from the database");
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

bool log_verify(struct store *store, const struct verification *trusted, struct checkpoint *head,
                struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(VERIFY_MEMORY_MAX, err);
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct walk walk = {
        .arena = arena, .db = loan.db, .sequences.arena = arena, .records_checked.arena = arena
    };
    struct keyring ring = { .arena = arena };
    struct signed_head anchor;
    struct log_head stored;
    /* The anchor is read before the snapshot begins, so a running gate cannot put it ahead. */
    if (!arena || !loan.db || !anchor_read(store_dir(store), &anchor, err) ||
        !db_begin_snapshot(loan.db, err) || !log_head_get(loan.db, arena, &stored, err) ||
        !keyring_trust(&ring, trusted->keys, trusted->key_count, err) ||
        !open_head(&walk, &ring, stored.checkpoint, head, err) ||
        !anchor_check(store_dir(store), &anchor, &ring, err))
        return false;

    for (size_t i = 0; i < trusted->saved_count; i++) {
        struct checkpoint saved;
        if (!keyring_open(&ring, trusted->saved[i].note, &saved, err))
            return err_wrap(err, "%s", trusted->saved[i].name);
        if (!expect(&walk, "the saved checkpoint", &saved, err))
            return false;
    }
    return expect(&walk, "its own checkpoint", head, err) &&
           expect(&walk, ANCHOR_FILE, &(struct checkpoint){ anchor.tree.size, merkle_root(&anchor.tree) },
                  err) &&
           (walk.arrivals = arrivals_check_begin(loan.db, arena, err)) && walk_entries(&walk, err) &&
           check_end(&walk, &stored, head, err) && check_sandboxes(&walk, err) &&
           check_no_other_orders(&walk, err) && arrivals_check_end(walk.arrivals, err);
}
