#include "policy/closure.h"

#include "base/clock.h"
#include "policy/walk.h"

struct closure_search {
    struct closure *closure;
    struct atlas *atlas;
    const struct ecosystem *ecosystem;
    struct map seen;   /* ranges and files */
    struct walk *walk; /* finds what each range falls back to */
    LIST(struct reach *) reaches;
    size_t extended;
};

/* One range of one name, and how far through its releases we are. */
struct reach {
    struct task task;
    struct closure_search *search;
    const struct entry *waiver; /* whose pins are followed; null for dependencies of any kind */
    struct member *member;
    struct chart *chart;
    const struct chart *parent;
    struct need need;
    const struct choice *choice; /* null for pins */

    bool has_started;
    file_list rest;
    const struct listed_file *file; /* whose contents are awaited */
    size_t taken;
    int64_t superseded_ms; /* when the first higher release came */
    int runtimes_left_out; /* by all that are taken */
};

static bool run_reach(struct task *, struct err *);

/* `what` tells apart the things of one owner. The same thing with other extras, or for another waiver, is
 * new. */
static bool is_first_sight(const struct reach *reach, const void *owner, struct str what, bool *out,
                           struct err *err)
{
    struct closure_search *search = reach->search;
    struct buf *key = atlas_start_key(search->atlas);
    buf_add(key, ADDRESS_KEY(owner));
    buf_add(key, ADDRESS_KEY(reach->waiver));
    for (size_t i = 0; i < reach->need.extras.count; i++)
        buf_addf(key, STR_FMT ",", STR_ARG(reach->need.extras.items[i]));
    buf_addc(key, ']');
    buf_add(key, what);
    *out = !map_get(&search->seen, buf_text(key));
    return !*out || atlas_keep_key(search->atlas, &search->seen, search, err);
}

static struct member *enrol(struct closure *closure, struct member member, struct err *err)
{
    struct member *kept = map_get(&closure->members, member.name);
    if (kept)
        return kept;
    if (!(kept = ARENA_NEW(closure->arena, struct member, 1, err)))
        return NULL;
    *kept = member;
    bool ok = arena_copy(closure->arena, member.name, &kept->name, err) &&
              arena_copy(closure->arena, member.parent_version, &kept->parent_version, err) &&
              map_put(&closure->members, kept->name, kept, err);
    return ok ? kept : NULL;
}

static bool add_reach(struct reach reach, struct member member, struct err *err)
{
    struct closure_search *search = reach.search;
    bool is_new;
    reach.task.run = run_reach;
    reach.superseded_ms = TIME_NEVER;
    if (!(reach.member = enrol(search->closure, member, err)) ||
        !(reach.chart = atlas_chart(search->atlas, search->ecosystem, member.name, err)) ||
        !is_first_sight(&reach, reach.chart, reach.need.range, &is_new, err))
        return false;
    if (!is_new)
        return true;
    struct reach *kept = ARENA_NEW(search->atlas->arena, struct reach, 1, err);
    if (!kept)
        return false;
    *kept = reach;
    atlas_schedule(search->atlas, &kept->task);
    return reach.waiver || ((kept->choice = walk_range(search->walk, reach.chart, reach.need.range, err)) &&
                            LIST_PUSH(search->atlas->arena, &search->reaches, kept, err));
}

/* Through optional peers and extras that no one asked for, a closure would grow tenfold. */
static bool leads_on(const struct reach *reach, const struct need *need)
{
    if (need->source != FROM_REGISTRY || (reach->waiver && !need->exact))
        return false;
    return need->kind != NEED_OPTIONAL_PEER &&
           marker_holds_with(need->marker, &reach->need.extras) != TRUTH_NO;
}

static bool follow_needs(struct reach *reach, const struct needs *needs, struct err *err)
{
    bool is_new;
    if (!is_first_sight(reach, reach->file, STR_NONE, &is_new, err))
        return false;
    for (size_t i = 0; is_new && i < needs->list.count; i++) {
        const struct need *need = &needs->list.items[i];
        struct reach next = {
            .search = reach->search, .waiver = reach->waiver, .parent = reach->chart, .need = *need
        };
        struct member member = { .name = need->name,
                                 .parent = reach->member,
                                 .parent_version = reach->file->version };
        if (leads_on(reach, need) && !add_reach(next, member, err))
            return false;
    }
    return true;
}

static void note_fault(struct closure *closure, const struct err *fault)
{
    if (fault && !closure->has_fault)
        closure->fault = *fault;
    closure->has_fault = closure->has_fault || fault;
}

static bool pin_releases(struct reach *reach, struct err *err)
{
    struct arena *arena = reach->search->closure->arena;
    for (size_t i = 0; i < reach->rest.count; i++) {
        struct pinned_release pinned = { reach->rest.items[i]->version, reach->waiver };
        if (i && str_eq(pinned.version, reach->rest.items[i - 1]->version))
            continue;
        if (!arena_copy(arena, pinned.version, &pinned.version, err) ||
            !LIST_PUSH(arena, &reach->member->pinned, pinned, err))
            return false;
    }
    return true;
}

static int newest_first(const struct listed_file *a, const struct listed_file *b, const void *ecosystem)
{
    return ((const struct ecosystem *)ecosystem)->compare(b, a);
}

static bool start_reach(struct reach *reach, struct err *err)
{
    struct closure_search *search = reach->search;
    const struct err *fault;
    reach->has_started = true;
    if (!atlas_candidates(search->atlas, reach->chart, reach->need.range, &reach->rest, &fault, err))
        return false;
    note_fault(search->closure, fault);
    if (search->ecosystem->superseded_grace_ms) /* a deprecated release is superseded like any other */
        files_sort(&reach->rest, newest_first, search->ecosystem);
    if (reach->parent)
        atlas_note_parent(search->atlas, reach->chart, reach->parent);
    return !reach->waiver || !reach->parent || pin_releases(reach, err);
}

static bool is_in_use(const struct reach *reach)
{
    const struct closure_search *search = reach->search;
    if (reach->waiver)
        return reach->taken < PINNED_RELEASES_MAX;
    int64_t grace_ms = search->ecosystem->superseded_grace_ms;
    return !reach->taken || (grace_ms && reach->superseded_ms >= search->atlas->now_ms - grace_ms);
}

static int runtimes_left_out(const struct reach *reach)
{
    const struct ecosystem *ecosystem = reach->search->ecosystem;
    return ecosystem->runtimes_left_out && !reach->waiver ? ecosystem->runtimes_left_out(reach->file) : 0;
}

static bool wants_more(const struct reach *reach)
{
    return reach->rest.count && (is_in_use(reach) || reach->runtimes_left_out);
}

/* For a client on an older runtime, an older release is the newest. */
static bool is_wanted(const struct reach *reach)
{
    return is_in_use(reach) || runtimes_left_out(reach) < reach->runtimes_left_out;
}

static rule_set excused_rules(const struct reach *reach)
{
    return reach->waiver ? reach->waiver->rules : 0;
}

static bool is_eligible(const struct reach *reach, const struct contents *contents)
{
    struct atlas *atlas = reach->search->atlas;
    struct facts facts = chart_facts(reach->chart, reach->file, contents);
    struct verdict verdict = policy_decide(&facts, atlas->profile, atlas->now_ms);
    atlas_note_verdict(atlas, &verdict);
    return !(verdict.refused & ~excused_rules(reach));
}

static bool take_release(struct reach *reach, const struct contents *contents, struct err *err)
{
    note_fault(reach->search->closure, contents->lack.fault);
    if (!is_eligible(reach, contents))
        return true;
    struct date date = reach->file->date;
    reach->taken++;
    reach->runtimes_left_out = runtimes_left_out(reach);
    reach->superseded_ms = MIN(reach->superseded_ms, date.source == DATE_PUBLISHED ? date.ms : 0);
    return follow_needs(reach, &contents->needs, err);
}

static bool run_reach(struct task *task, struct err *err)
{
    struct reach *reach = CONTAINER_OF(task, struct reach, task);
    struct atlas *atlas = reach->search->atlas;
    if (!atlas_has(atlas, &reach->chart->listing, task))
        return true;
    if (!reach->has_started && !start_reach(reach, err))
        return false;
    for (; reach->file || wants_more(reach); reach->file = NULL) {
        if (!reach->file)
            reach->file =
                release_next(&reach->rest, reach->chart, atlas->profile, atlas->now_ms, excused_rules(reach));
        if (!is_wanted(reach) || !is_eligible(reach, NULL))
            continue;
        struct contents *contents = atlas_contents(atlas, reach->chart, reach->file, true, err);
        if (!contents || !atlas_has(atlas, &contents->lack, task))
            return contents;
        if (!take_release(reach, contents, err))
            return false;
    }
    return true;
}

/* Each alternative of "^4 || ^5" has a newest release of its own. */
static bool add_root(struct closure_search *search, const struct entry *entry, struct err *err)
{
    struct reach reach = { .search = search,
                           .waiver = entry->verb == VERB_WAIVE ? entry : NULL,
                           .need.extras = entry->extras };
    struct member member = { .name = entry->name, .entry = entry };
    if (!entry->range_text.len)
        return add_reach(reach, member, err);
    for (struct str rest = entry->range_text, alternative; str_next(&rest, '|', &alternative);) {
        reach.need.range = str_trim(alternative);
        if (reach.need.range.len && !add_reach(reach, member, err))
            return false;
    }
    return true;
}

struct closure_search *closure_start(struct closure *closure, struct atlas *atlas,
                                     const struct ecosystem *ecosystem, const entry_list *roots,
                                     struct err *err)
{
    struct walk_options options = { .profile = atlas->profile, .now_ms = atlas->now_ms, .is_bounded = true };
    struct closure_search *search = ARENA_NEW(atlas->arena, struct closure_search, 1, err);
    struct walk *walk = search ? walk_new(atlas, &options, err) : NULL;
    if (!walk)
        return NULL;
    *search = (struct closure_search){ closure, atlas, ecosystem, .seen.arena = atlas->arena, .walk = walk };
    closure->members = (struct map){ .arena = closure->arena };
    closure->has_fault = false;
    for (size_t i = 0; i < roots->count; i++)
        if (roots->items[i]->expires_ms > atlas->now_ms && !add_root(search, roots->items[i], err))
            return NULL;
    return search;
}

bool closure_extend(struct closure_search *search, struct err *err)
{
    for (size_t settled = search->reaches.count; search->extended < settled; search->extended++) {
        struct reach *reach = search->reaches.items[search->extended];
        const struct node *pick = reach->choice->pick;
        if (!pick)
            continue;
        reach->file = pick->file;
        note_fault(search->closure, pick->contents->lack.fault);
        if (!follow_needs(reach, &pick->contents->needs, err))
            return false;
    }
    return true;
}

bool closure_is_complete(const struct closure_search *search)
{
    return search->extended == search->reaches.count;
}
