#include "audit/evidence_scope.h"

#include "audit/entry.h"
#include "audit/handover.h"
#include "base/scan.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each of these takes the place of the last of its kind. */
static const char *const setting_kinds[] = { "trust", "baseline" };
static const char *const order_kinds[] = { "grant", "deny", "freeze" };

/* Profiles are known by their names as JSON, which is how every entry spells them. */
struct scope {
    struct arena *arena;
    int64_t opened, closed; /* indexes; INT64_MAX while it is open */
    struct str own_profile; /* empty if it took the default of whichever gate served it */
    struct map profiles;
    struct map
        unexplained; /* by digest, the first entry under each policy whose `policy` entry is not yet met */
    struct map policies; /* all those digests */
};

static bool scope_open(struct scope *scope, const struct evidence *evidence, struct err *err)
{
    struct arena *arena = evidence->arena;
    struct proven_entry *first = evidence->entries.items, *last = first + evidence->entries.count - 1;
    *scope = (struct scope){
        .arena = arena,
        .opened = first->index,
        .closed = str_is(entry_word(last->text, "kind"), "close") ? last->index : INT64_MAX,
        .own_profile = scan_get(first->text, "profile"),
        .profiles.arena = arena,
        .unexplained.arena = arena,
        .policies.arena = arena,
    };
    for (struct proven_entry *entry = first; entry <= last; entry++) {
        struct str digest = entry_word(entry->text, "policy");
        if (digest.len && !map_get(&scope->policies, digest) &&
            !(map_put(&scope->policies, digest, entry, err) &&
              map_put(&scope->unexplained, digest, entry, err)))
            return false;
    }
    return !scope->own_profile.len || map_put(&scope->profiles, scope->own_profile, scope, err);
}

static bool may_be_its_profile(const struct scope *scope, struct str policy_entry)
{
    return !scope->own_profile.len || str_eq(scope->own_profile, scan_get(policy_entry, "profile"));
}

/* A sandbox without a profile of its own is placed by the policies that judged it. */
static bool learn_profile(struct scope *scope, struct str policy_entry, struct err *err)
{
    struct str digest = entry_word(policy_entry, "policy");
    if (!map_get(&scope->policies, digest) || !may_be_its_profile(scope, policy_entry))
        return true;
    map_remove(&scope->unexplained, digest);
    return map_put(&scope->profiles, scan_get(policy_entry, "profile"), scope, err);
}

static bool holds_in_its_profile(const struct scope *scope, struct str entry)
{
    struct str profile = scan_get(entry, "profile");
    return !profile.len || map_get(&scope->profiles, profile);
}

/* The gate's entries of one kind from before `end`, newest first. */
static bool read_kind(struct arena *arena, struct db *db, const char *kind, int64_t end, proven_entries *out,
                      struct err *err)
{
    AUTO(rows_close) struct rows rows = log_rows_select_recent(db, STR_NONE, kind, LOG_NO_LIMIT);
    *out = (proven_entries){ 0 };
    for (struct log_row row; log_rows_next(&rows, &row);) {
        struct proven_entry entry = { .index = row.index };
        struct sha256 leaf;
        if (row.index >= end)
            continue;
        if (!entry_check_row(&row, &leaf, err))
            return err_wrap(err, "entry %" PRId64, row.index);
        if (!arena_copy(arena, row.entry, &entry.text, err) || !LIST_PUSH(arena, out, entry, err))
            return false;
    }
    return rows_ok(&rows, err);
}

static bool take(struct evidence *evidence, const struct proven_entry *entry, struct err *err)
{
    return LIST_PUSH(evidence->arena, &evidence->gate_entries, *entry, err);
}

/* Keeps those that were their profile's latest at some time while the sandbox was open. */
static bool split_policies(const struct scope *scope, const proven_entries *all, proven_entries *current,
                           proven_entries *replaced, struct err *err)
{
    struct map settled = { .arena = scope->arena };
    for (size_t i = 0; i < all->count; i++) {
        struct proven_entry *entry = &all->items[i];
        struct str profile = scan_get(entry->text, "profile");
        proven_entries *list = map_get(&settled, profile) ? replaced : current;
        if (!LIST_PUSH(scope->arena, list, *entry, err) ||
            (entry->index < scope->opened && !map_put(&settled, profile, entry, err)))
            return false;
    }
    return true;
}

static bool select_policies(struct evidence *evidence, struct scope *scope, struct db *db, struct err *err)
{
    proven_entries all, current = { 0 }, replaced = { 0 };
    if (!read_kind(scope->arena, db, "policy", scope->closed, &all, err) ||
        !split_policies(scope, &all, &current, &replaced, err))
        return false;
    for (size_t i = 0; i < current.count; i++)
        if (!learn_profile(scope, current.items[i].text, err))
            return false;
    /* Of two gates on one data folder, one may go on serving a text that the other has replaced. */
    for (size_t i = 0; i < replaced.count; i++) {
        const struct proven_entry *entry = &replaced.items[i];
        if (map_get(&scope->unexplained, entry_word(entry->text, "policy")) &&
            may_be_its_profile(scope, entry->text) &&
            !(learn_profile(scope, entry->text, err) && take(evidence, entry, err)))
            return false;
    }
    for (size_t i = 0; i < current.count; i++)
        if (holds_in_its_profile(scope, current.items[i].text) && !take(evidence, &current.items[i], err))
            return false;
    return true;
}

static bool select_setting(struct evidence *evidence, const struct scope *scope, struct db *db,
                           const char *kind, struct err *err)
{
    proven_entries all;
    if (!read_kind(scope->arena, db, kind, scope->closed, &all, err))
        return false;
    for (size_t i = 0; i < all.count && (i == 0 || all.items[i - 1].index > scope->opened); i++)
        if (!take(evidence, &all.items[i], err))
            return false;
    return true;
}

/* By the index of the order, as its digits. */
static bool read_lifts(const struct scope *scope, struct db *db, struct map *lifts, struct err *err)
{
    proven_entries all;
    if (!read_kind(scope->arena, db, "lift", scope->closed, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (!map_put(lifts, scan_get(all.items[i].text, "order"), &all.items[i], err))
            return false;
    return true;
}

static bool select_orders(struct evidence *evidence, const struct scope *scope, struct db *db,
                          struct err *err)
{
    struct map lifts = { .arena = scope->arena };
    if (!read_lifts(scope, db, &lifts, err))
        return false;
    for (size_t kind = 0; kind < COUNT(order_kinds); kind++) {
        proven_entries all;
        if (!read_kind(scope->arena, db, order_kinds[kind], scope->closed, &all, err))
            return false;
        for (size_t i = 0; i < all.count; i++) {
            const struct proven_entry *order = &all.items[i],
                                      *lift = map_get(&lifts, scan_get(order->text, "index"));
            if (!holds_in_its_profile(scope, order->text) || (lift && lift->index < scope->opened))
                continue;
            if (!take(evidence, order, err) || (lift && !take(evidence, lift, err)))
                return false;
        }
    }
    return true;
}

/* All of them, since the reader may hold any key that the log has had. */
static bool select_handovers(struct evidence *evidence, struct db *db, struct err *err)
{
    proven_entries all;
    if (!read_kind(evidence->arena, db, HANDOVER_KIND, INT64_MAX, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++)
        if (!take(evidence, &all.items[i], err))
            return false;
    return true;
}

static int by_index(const void *a, const void *b)
{
    const struct proven_entry *left = a, *right = b;
    return ORDER(left->index, right->index);
}

bool evidence_select_gate_entries(struct evidence *evidence, struct db *db, struct err *err)
{
    struct scope scope;
    if (!scope_open(&scope, evidence, err) || !select_policies(evidence, &scope, db, err) ||
        !select_orders(evidence, &scope, db, err) || !select_handovers(evidence, db, err))
        return false;
    for (size_t i = 0; i < COUNT(setting_kinds); i++)
        if (!select_setting(evidence, &scope, db, setting_kinds[i], err))
            return false;
    if (evidence->gate_entries.count)
        qsort(evidence->gate_entries.items, evidence->gate_entries.count, sizeof(struct proven_entry),
              by_index);
    return true;
}

static bool raise_to_newest(struct db *db, const char *const kinds[], size_t count, int64_t *newest,
                            struct err *err)
{
    for (size_t i = 0; i < count; i++) {
        AUTO(rows_close) struct rows rows = log_rows_select_recent(db, STR_NONE, kinds[i], 1);
        struct log_row row;
        if (log_rows_next(&rows, &row))
            *newest = MAX(*newest, row.index);
        else if (!rows_ok(&rows, err))
            return false;
    }
    return true;
}

bool evidence_newest_gate_entry(struct db *db, int64_t *out, struct err *err)
{
    static const char *const other_kinds[] = { "policy", "lift", HANDOVER_KIND };
    *out = -1;
    return raise_to_newest(db, setting_kinds, COUNT(setting_kinds), out, err) &&
           raise_to_newest(db, order_kinds, COUNT(order_kinds), out, err) &&
           raise_to_newest(db, other_kinds, COUNT(other_kinds), out, err);
}

static bool check_lift(const struct scope *scope, const struct map *orders, const struct proven_entry *lift,
                       struct err *err)
{
    struct str order = scan_get(lift->text, "order");
    if (!map_get(orders, order))
        return err_set(err, ERR_MISMATCH, "it lifts the order of entry " STR_FMT ", which is missing",
                       STR_ARG(order));
    return lift->index > scope->opened ||
           err_set(err, ERR_MISMATCH, "it lifted an order before the sandbox was opened");
}

static bool check_applies(const struct scope *scope, struct map *orders, struct proven_entry *entry,
                          struct err *err)
{
    struct str kind = entry_word(entry->text, "kind");
    if (scan_get(entry->text, "sandbox").len)
        return err_set(err, ERR_MISMATCH, "it is listed as the gate's, but is a sandbox's");
    if (str_is(kind, HANDOVER_KIND))
        return true;
    if (entry->index > scope->closed)
        return err_set(err, ERR_MISMATCH, "it came after the sandbox was closed");
    if (str_is(kind, "lift"))
        return check_lift(scope, orders, entry, err);
    if (!holds_in_its_profile(scope, entry->text))
        return err_set(err, ERR_MISMATCH, "it is about another profile than the sandbox's");
    if (str_is_any(kind, order_kinds, COUNT(order_kinds)))
        return map_put(orders, scan_get(entry->text, "index"), entry, err);
    return str_is(kind, "policy") || str_is_any(kind, setting_kinds, COUNT(setting_kinds)) ||
           err_set(err, ERR_MISMATCH, "an entry of the kind \"" STR_FMT "\" has no place in evidence",
                   STR_ARG(kind));
}

bool evidence_check_gate_entries(const struct evidence *evidence, struct err *err)
{
    const proven_entries *list = &evidence->gate_entries;
    struct map orders = { .arena = evidence->arena };
    struct scope scope;
    if (!scope_open(&scope, evidence, err))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (str_is(entry_word(list->items[i].text, "kind"), "policy") &&
            !learn_profile(&scope, list->items[i].text, err))
            return false;
    const struct proven_entry *judged = map_next(&scope.unexplained, &(size_t){ 0 });
    if (judged)
        return err_set(err, ERR_MISMATCH,
                       "the gate's entry for policy " STR_FMT ", which entry %" PRId64 " names, is missing",
                       STR_ARG(entry_word(judged->text, "policy")), judged->index);
    for (size_t i = 0; i < list->count; i++)
        if (!check_applies(&scope, &orders, &list->items[i], err))
            return err_wrap(err, "entry %" PRId64, list->items[i].index);
    return true;
}
