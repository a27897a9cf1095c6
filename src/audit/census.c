#include "audit/census.h"

#include "base/map.h"
#include "base/scan.h"

#include <inttypes.h>
#include <stdlib.h>

struct member {
    int64_t last_seq;
    bool closed;
    struct census_line *line; /* null if it cannot match */
};

struct census {
    struct arena *arena;
    const struct census_query *query;
    struct map members; /* by id */
    census_lines lines;
};

struct census *census_new(struct arena *arena, const struct census_query *query, struct err *err)
{
    struct census *census = ARENA_NEW(arena, struct census, 1, err);
    if (census)
        *census = (struct census){ .arena = arena, .query = query, .members.arena = arena };
    return census;
}

static bool copy_text(struct arena *arena, struct str entry, const char *name, struct str *out,
                      struct err *err)
{
    return scan_text(arena, scan_get(entry, name), out, err) && arena_copy(arena, *out, out, err);
}

static bool read_time(struct arena *arena, struct str entry, const char *name, int64_t *ms, struct err *err)
{
    struct str text;
    return scan_text(arena, scan_get(entry, name), &text, err) &&
           (time_parse(text, ms) || err_set(err, ERR_MISMATCH, "its \"%s\" is not a time", name));
}

static bool note_labels(struct census *census, struct census_line *line, struct err *err)
{
    size_t found = 0;
    struct scan_member member;
    for (struct scan scan = scan_object(line->labels); scan_member(&scan, &member);) {
        struct str value;
        if (!scan_text(census->arena, member.value, &value, err))
            return false;
        for (size_t i = 0; i < census->query->label_count; i++)
            found += str_eq(member.name, census->query->labels[i].key) &&
                     str_eq(value, census->query->labels[i].value);
    }
    line->had_labels |= found >= census->query->label_count;
    return true;
}

static bool note_state(struct census *census, struct census_line *line, struct str entry, struct err *err)
{
    struct arena *arena = census->arena;
    struct str labels = scan_get(entry, "labels");
    return copy_text(arena, entry, "owner", &line->owner, err) &&
           arena_copy(arena, scan_is_object(labels) ? labels : STR("{}"), &line->labels, err) &&
           read_time(arena, entry, "expires_at", &line->expires_ms, err) && note_labels(census, line, err);
}

static bool note(struct census *census, struct census_line *line, const struct walked_entry *entry,
                 struct err *err)
{
    int64_t unlogged;
    line->entries = entry->seq;
    line->deliveries += str_is(entry->kind, "deliver");
    line->refusals += str_is(entry->kind, "refuse");
    if (str_is(entry->kind, "open") || str_is(entry->kind, "update"))
        return note_state(census, line, entry->text, err);
    if (str_is(entry->kind, "sbom"))
        return copy_text(census->arena, entry->text, "sha256", &line->sbom, err);
    if (!str_is(entry->kind, "close"))
        return true;
    if (scan_int(scan_get(entry->text, "unlogged_refusals"), &unlogged))
        line->refusals += MIN(unlogged, INT64_MAX - line->refusals);
    return read_time(census->arena, entry->text, "time", &line->closed_ms, err);
}

static bool start_line(struct census *census, struct member *member, struct str id, struct str entry,
                       struct err *err)
{
    int64_t opened_ms;
    if (!read_time(census->arena, entry, "time", &opened_ms, err))
        return false;
    if (opened_ms > census->query->until_ms)
        return true;
    if (!(member->line = ARENA_NEW(census->arena, struct census_line, 1, err)))
        return false;
    *member->line = (struct census_line){ .id = id, .opened_ms = opened_ms };
    return LIST_PUSH(census->arena, &census->lines, member->line, err);
}

static struct member *enrol(struct census *census, const struct walked_entry *entry, struct err *err)
{
    struct member *member = ARENA_NEW(census->arena, struct member, 1, err);
    struct str id;
    bool ok = member && arena_copy(census->arena, entry->sandbox, &id, err) &&
              map_put(&census->members, id, member, err) &&
              (!census->query || start_line(census, member, id, entry->text, err));
    return ok ? member : NULL;
}

static bool advance(struct member *member, const struct walked_entry *entry, struct err *err)
{
    int64_t count;
    if (member->closed)
        return err_set(err, ERR_MISMATCH, "it was closed before");
    if (entry->seq != member->last_seq + 1)
        return err_set(err, ERR_MISMATCH, "number %" PRId64 " is out of sequence; %" PRId64 " was due",
                       entry->seq, member->last_seq + 1);
    if (str_is(entry->kind, "open") != (entry->seq == 1))
        return err_set(err, ERR_MISMATCH, "it is not opened by its first entry alone");
    member->last_seq = entry->seq;
    member->closed = str_is(entry->kind, "close");
    return !member->closed || (scan_int(scan_get(entry->text, "count"), &count) && count == entry->seq) ||
           err_set(err, ERR_MISMATCH, "it is closed with another count than its %" PRId64 " entries",
                   entry->seq);
}

bool census_visit(void *context, const struct walked_entry *entry, struct err *err)
{
    struct census *census = context;
    if (!entry->sandbox.len)
        return true;
    struct member *member = map_get(&census->members, entry->sandbox);
    if (!member)
        member = enrol(census, entry, err);
    return (member && advance(member, entry, err) &&
            (!member->line || note(census, member->line, entry, err))) ||
           err_wrap(err, "sandbox " STR_FMT, STR_ARG(entry->sandbox));
}

bool census_matches(const struct census *census, census_lines *out, struct err *err)
{
    *out = (census_lines){ 0 };
    for (size_t i = 0; i < census->lines.count; i++) {
        struct census_line *line = census->lines.items[i];
        /* One that expired while no gate ran is sealed later, but was not open until then. */
        int64_t ended_ms = line->closed_ms ? MIN(line->closed_ms, line->expires_ms) : line->expires_ms;
        if (line->had_labels && ended_ms >= census->query->since_ms &&
            !LIST_PUSH(census->arena, out, line, err))
            return false;
    }
    return true;
}

static struct sha256 lot_of(struct str seed, const struct census_line *line)
{
    const struct str parts[] = { seed, STR(" "), line->id };
    return sha256_of_parts(parts, COUNT(parts));
}

static int compare_lots(const void *a, const void *b)
{
    return memcmp(a, b, SHA256_SIZE);
}

bool census_sample(struct arena *arena, census_lines *lines, size_t count, struct str seed, struct err *err)
{
    if (count >= lines->count)
        return true;
    struct sha256 *lots = ARENA_NEW(arena, struct sha256, lines->count, err);
    if (!lots)
        return false;
    for (size_t i = 0; i < lines->count; i++)
        lots[i] = lot_of(seed, lines->items[i]);
    qsort(lots, lines->count, sizeof *lots, compare_lots);
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        struct sha256 lot = lot_of(seed, lines->items[i]);
        if (compare_lots(&lot, &lots[count]) < 0)
            lines->items[kept++] = lines->items[i];
    }
    lines->count = kept;
    return true;
}
