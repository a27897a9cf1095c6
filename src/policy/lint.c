#include "policy/lint.h"

#include "base/clock.h"
#include "policy/entry_index.h"

#include <inttypes.h>
#include <stdlib.h>

/* The linting of one list. */
struct review {
    struct arena *arena;
    const struct allowlist_source *source;
    int64_t now_ms;
    finding_list *findings;
    struct entry_index earlier;
    const struct allowlist *denials; /* those that can hold together with this list */
};

static struct finding finding_of_error(struct str text)
{
    for (struct str rest = text, before; str_cut(rest, ':', &before, &rest);) {
        struct str file = str_head(text, text.len - rest.len - 1), cause = rest;
        int64_t line;
        if (str_to_int(str_eat_while(&cause, ascii_is_digit), &line) && str_eat(&cause, ": "))
            return (struct finding){ LINT_ERROR, file, line, cause };
    }
    return (struct finding){ LINT_ERROR, .cause = text };
}

static bool add_error(struct arena *arena, const struct err *error, finding_list *out, struct err *err)
{
    struct str text;
    return arena_copy(arena, str_from(error->text), &text, err) &&
           LIST_PUSH(arena, out, finding_of_error(text), err);
}

bool lint_add_error(struct arena *arena, const struct err *error, finding_list *out, struct err *err)
{
    struct finding new = finding_of_error(str_from(error->text));
    for (size_t i = 0; i < out->count; i++)
        if (str_eq(out->items[i].file, new.file) && out->items[i].line == new.line &&
            str_eq(out->items[i].cause, new.cause))
            return true;
    return add_error(arena, error, out, err);
}

static bool warn(struct review *review, const char *kind, int64_t line, const char *cause, struct err *err)
{
    struct finding finding = { kind, str_from(review->source->path), line, STR_NONE };
    return arena_copy(review->arena, str_from(cause), &finding.cause, err) &&
           LIST_PUSH(review->arena, review->findings, finding, err);
}

static bool check_duplicate(struct review *review, const struct entry *entry, struct err *err)
{
    entry_list same = entry_index_same(&review->earlier, entry);
    if (!same.count)
        return entry_index_add(&review->earlier, entry, err);
    struct buf cause = BUF_ON_STACK(64);
    buf_addf(&cause, "it is a duplicate of line %" PRId64, same.items[0]->line);
    return warn(review, "duplicate", entry->line, cause.ptr, err);
}

static bool check_shadowed(struct review *review, const struct entry *entry, struct err *err)
{
    entry_list denials = { 0 };
    if (entry->verb != VERB_DENY &&
        !allowlist_match(review->arena, review->denials, entry->dialect, entry->name, &denials, err))
        return false;
    for (size_t i = 0; i < denials.count; i++) {
        const struct entry *denial = denials.items[i];
        if (!entry_includes(denial, entry))
            continue;
        struct buf cause = BUF_ON_STACK(KIB);
        buf_adds(&cause, "it has no effect, since it is shadowed by the deny of ");
        buf_add_entry_place(&cause, denial);
        return warn(review, "shadowed", entry->line, cause.ptr, err);
    }
    return true;
}

static bool check_expired(struct review *review, const struct entry *entry, struct err *err)
{
    if (entry->expires_ms > review->now_ms)
        return true;
    struct buf cause = BUF_ON_STACK(64);
    buf_addf(&cause, "it expired after %s", until_text(entry->expires_ms).text);
    return warn(review, "expired", entry->line, cause.ptr, err);
}

/* A glob that starts with a scope or a whole word keeps to a family of names; "@acme*" and "re*" do not. */
static bool is_wide(const struct entry *entry)
{
    struct str prefix = str_before(entry->name, '*');
    if (str_starts(prefix, "@"))
        return !str_contains(prefix, "/");
    return !str_contains(prefix, "-") && !str_contains(prefix, ".");
}

static bool check_width(struct review *review, const struct entry *entry, struct err *err)
{
    return !entry->is_glob || entry->verb == VERB_DENY || !is_wide(entry) ||
           warn(review, "wide-glob", entry->line,
                "the glob is so wide that it fits strangers' packages; start it with a scope or a whole word",
                err);
}

static bool read_entries(struct review *review, entry_list *out, struct err *err)
{
    struct str rest = review->source->text, line;
    for (int64_t number = 1; str_next(&rest, '\n', &line); number++) {
        struct entry *entry = NULL;
        struct err fault;
        if (!allowlist_parse_line(review->arena, review->source, number, line, &entry, &fault) &&
            !add_error(review->arena, &fault, review->findings, err))
            return false;
        if (entry && !LIST_PUSH(review->arena, out, entry, err))
            return false;
    }
    return out->count <= ALLOWLIST_ENTRIES_MAX ||
           warn(review, LINT_ERROR, out->items[ALLOWLIST_ENTRIES_MAX]->line,
                "the list has more entries than a list may hold", err);
}

static bool add_denials(struct review *review, entry_list entries, entry_list *out, struct err *err)
{
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i]->verb == VERB_DENY && entries.items[i]->expires_ms > review->now_ms &&
            !LIST_PUSH(review->arena, out, entries.items[i], err))
            return false;
    return true;
}

/* Those of each list that shares a profile with this one. */
static bool add_denials_beside(struct review *review, const profile_list *profiles, entry_list *out,
                               struct err *err)
{
    struct map seen = { .arena = review->arena };
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        size_t count = profile_names_list(profile, review->source->name) ? profile->allowlists.count : 0;
        for (size_t n = 0; n < count; n++) {
            const struct allowlist *list = profile->allowlists.items[n];
            struct str name = allowlist_source(list)->name;
            if (!map_get(&seen, name) && !(map_put(&seen, name, &seen, err) &&
                                           add_denials(review, *allowlist_entries(list), out, err)))
                return false;
        }
    }
    return true;
}

static bool check_named(struct review *review, const profile_list *profiles, struct err *err)
{
    return profiles_name_list(profiles, review->source->name) ||
           warn(review, "unnamed", 0, "no profile names this list in `allowlists`, so it has no effect", err);
}

static int by_line(const void *a, const void *b)
{
    const struct finding *first = a, *second = b;
    return first->line != second->line ? ORDER(first->line, second->line) : strcmp(first->kind, second->kind);
}

static bool review_list(struct review *review, const struct lint_input *input, struct err *err)
{
    entry_list entries = { 0 }, denials = { 0 };
    if (!read_entries(review, &entries, err) || !add_denials(review, entries, &denials, err) ||
        !add_denials(review, input->orders, &denials, err))
        return false;
    if (input->profiles && !(check_named(review, input->profiles, err) &&
                             add_denials_beside(review, input->profiles, &denials, err)))
        return false;
    if (!(review->denials = allowlist_of(review->arena, denials, err)))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *entry = entries.items[i];
        if (!check_duplicate(review, entry, err) || !check_shadowed(review, entry, err) ||
            !check_expired(review, entry, err) || !check_width(review, entry, err))
            return false;
    }
    return true;
}

bool lint(struct arena *arena, const struct lint_input *input, finding_list *out, struct err *err)
{
    for (size_t i = 0; i < input->sources.count; i++) {
        struct review review = { arena, &input->sources.items[i], input->now_ms, out,
                                 .earlier.groups.arena = arena };
        size_t start = out->count;
        if (!review_list(&review, input, err))
            return false;
        if (out->count > start)
            qsort(out->items + start, out->count - start, sizeof(struct finding), by_line);
    }
    return true;
}
