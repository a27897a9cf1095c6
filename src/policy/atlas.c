#include "policy/atlas.h"

#include "base/clock.h"
#include "policy/license.h"

struct atlas *atlas_new(struct arena *arena, const struct policy *policy, int64_t now_ms, struct err *err)
{
    struct atlas *atlas = ARENA_NEW(arena, struct atlas, 1, err);
    if (atlas)
        *atlas = (struct atlas){
            .arena = arena,
            .policy = policy,
            .profile = policy->profile,
            .now_ms = now_ms,
            .changes_ms = TIME_NEVER,
            .key = buf_start(arena, SIZE_MAX),
            .charts.arena = arena,
            .contents.arena = arena,
            .ready = STAILQ_HEAD_INITIALIZER(atlas->ready),
            .lacks = STAILQ_HEAD_INITIALIZER(atlas->lacks),
        };
    return atlas;
}

struct buf *atlas_start_key(struct atlas *atlas)
{
    atlas->key.len = 0;
    return &atlas->key;
}

bool atlas_keep_key(struct atlas *atlas, struct map *map, void *value, struct err *err)
{
    struct str key;
    return buf_finish(&atlas->key, &key, err) && arena_copy(atlas->arena, key, &key, err) &&
           map_put(map, key, value, err);
}

static void enqueue(struct tasks *tasks, struct task *task)
{
    if (!task->is_queued)
        STAILQ_INSERT_TAIL(tasks, task, link);
    task->is_queued = true;
}

void atlas_schedule(struct atlas *atlas, struct task *task)
{
    enqueue(&atlas->ready, task);
}

bool atlas_run(struct atlas *atlas, size_t count, struct err *err)
{
    for (struct task *task; count && (task = STAILQ_FIRST(&atlas->ready)); count--) {
        STAILQ_REMOVE_HEAD(&atlas->ready, link);
        task->is_queued = false;
        if (!task->run(task, err))
            return false;
    }
    struct str key; /* one that was cut short may have found another's entry */
    return !atlas->key.failure || buf_finish(&atlas->key, &key, err);
}

static void start_lack(struct lack *lack, enum lack_kind kind, struct chart *chart)
{
    *lack = (struct lack){ .kind = kind, .chart = chart, .waiting = STAILQ_HEAD_INITIALIZER(lack->waiting) };
}

static struct str chart_key(struct atlas *atlas, const struct ecosystem *ecosystem, struct str name)
{
    struct buf *key = atlas_start_key(atlas);
    buf_add(key, ADDRESS_KEY(ecosystem));
    buf_add(key, name);
    return buf_text(key);
}

/* It replaces any other of its name. */
static struct chart *add_chart(struct atlas *atlas, const struct ecosystem *ecosystem, struct str name,
                               struct err *err)
{
    struct chart *chart = ARENA_NEW(atlas->arena, struct chart, 1, err);
    chart_key(atlas, ecosystem, name);
    if (!chart || !atlas_keep_key(atlas, &atlas->charts, chart, err))
        return NULL;
    chart->facts = (struct package_facts){ .ecosystem = ecosystem, .name = name };
    start_lack(&chart->listing, LACK_LISTING, chart);
    start_lack(&chart->refresh, LACK_FRESH_LISTING, chart);
    return chart;
}

struct chart *atlas_chart(struct atlas *atlas, const struct ecosystem *ecosystem, struct str name,
                          struct err *err)
{
    struct chart *chart = map_get(&atlas->charts, chart_key(atlas, ecosystem, name));
    return chart ? chart : add_chart(atlas, ecosystem, name, err);
}

struct contents *atlas_contents(struct atlas *atlas, struct chart *chart, const struct listed_file *file,
                                bool may_download, struct err *err)
{
    struct contents *contents = map_get(&atlas->contents, ADDRESS_KEY(file));
    bool is_outdated = contents && contents->lack.is_met && !contents->lack.fault &&
                       contents->examination != facts_of(&chart->facts, file).examination;
    if (contents && !is_outdated && (contents->lack.may_download || !may_download))
        return contents;
    if (!(contents = ARENA_NEW(atlas->arena, struct contents, 1, err)))
        return NULL;
    start_lack(&contents->lack, LACK_CONTENTS, chart);
    contents->lack.file = file;
    contents->lack.may_download = may_download;
    bool is_in_listing = !chart->facts.ecosystem->summarize;
    return map_put(&atlas->contents, ADDRESS_KEY(contents->lack.file), contents, err) &&
                   (!is_in_listing || atlas_supply_contents(atlas, &contents->lack, STR_NONE, err))
               ? contents
               : NULL;
}

bool atlas_has(struct atlas *atlas, struct lack *lack, struct task *task)
{
    if (lack->is_met)
        return true;
    if (!lack->is_asked) {
        STAILQ_INSERT_TAIL(&atlas->lacks, lack, link);
        atlas->refreshes += lack->kind == LACK_FRESH_LISTING;
    }
    lack->is_asked = true;
    if (task)
        enqueue(&lack->waiting, task);
    return false;
}

static const struct err *keep_fault(struct atlas *atlas, const struct err *fault, struct str about,
                                    struct err *err)
{
    struct err *kept = ARENA_NEW(atlas->arena, struct err, 1, err);
    if (!kept)
        return NULL;
    *kept = *fault;
    err_wrap(kept, STR_FMT, STR_ARG(about));
    if (kept->kind == ERR_INVALID || kept->kind == ERR_TOO_BIG) /* the request is not to blame */
        kept->kind = ERR_UPSTREAM;
    return kept;
}

bool atlas_candidates(struct atlas *atlas, struct chart *chart, struct str range, file_list *out,
                      const struct err **fault, struct err *err)
{
    const struct listing *listing = chart->facts.listing;
    *out = (file_list){ 0 };
    *fault = chart->listing.fault;
    if (!listing || !listing->files.count) /* that a whole name is missing is believed */
        return true;
    struct err too_long;
    if (!chart->facts.ecosystem->candidates(atlas->arena, listing, range, out, &too_long)) {
        *out = (file_list){ 0 };
        *fault = keep_fault(atlas, &too_long, chart->facts.name, err);
        return *fault;
    }
    if (!out->count && !chart->is_confirmed && atlas_has(atlas, &chart->refresh, NULL))
        *fault = chart->refresh.fault;
    return true;
}

const struct listed_file *release_next(file_list *rest, const struct chart *chart,
                                       const struct profile *profile, int64_t now_ms, rule_set excused)
{
    const struct listed_file *first = rest->items[0], *allowed = NULL;
    for (; rest->count && str_eq(rest->items[0]->version, first->version); rest->items++, rest->count--) {
        struct facts facts = facts_of(&chart->facts, rest->items[0]);
        if (!allowed && !(policy_decide(&facts, profile, now_ms).refused & ~excused))
            allowed = facts.file;
    }
    return allowed ? allowed : first;
}

struct facts chart_facts(const struct chart *chart, const struct listed_file *file,
                         const struct contents *contents)
{
    if (!contents || !contents->lack.is_met || contents->lack.fault)
        return facts_of(&chart->facts, file);
    struct facts facts = facts_as_examined(&chart->facts, file, contents->examination);
    facts.hash_conflict = contents->hash_conflict;
    facts.needs_unknown = !contents->needs.complete;
    facts.url_dependency = contents->url_dependency;
    facts.denied_license = contents->denied_license;
    facts.stowaway = contents->stowaway;
    return facts;
}

void atlas_note_verdict(struct atlas *atlas, const struct verdict *verdict)
{
    if (verdict->eligible_ms > atlas->now_ms)
        atlas->changes_ms = MIN(atlas->changes_ms, verdict->eligible_ms);
}

void atlas_note_parent(struct atlas *atlas, struct chart *chart, const struct chart *parent)
{
    struct package_facts *package = &chart->facts;
    if (!package->ecosystem->first_use_of_scope || !package->listing || !package->listing->files.count)
        return;
    struct facts facts = facts_of(package, package->listing->files.items);
    struct verdict verdict = policy_decide(&facts, atlas->profile, atlas->now_ms);
    if (!((verdict.refused | verdict.audited) & (RULE_BIT(RULE_PACKAGE_AGE) | RULE_BIT(RULE_OBSCURE))))
        return;
    int64_t born_ms = facts_first_release(&facts, atlas->profile).ms;
    int64_t used_ms = package->ecosystem->first_use_of_scope(parent->facts.listing, package->name, born_ms);
    if (used_ms < (package->scope_used_ms ? package->scope_used_ms : born_ms)) {
        package->scope_used_ms = used_ms;
        chart->learned_scope = true;
        atlas->revision++;
    }
}

struct lack *atlas_next_lack(struct atlas *atlas)
{
    struct lack *lack = STAILQ_FIRST(&atlas->lacks);
    if (lack)
        STAILQ_REMOVE_HEAD(&atlas->lacks, link);
    return lack;
}

static void meet(struct atlas *atlas, struct lack *lack)
{
    lack->is_met = true;
    atlas->refreshes -= lack->kind == LACK_FRESH_LISTING;
    STAILQ_CONCAT(&atlas->ready, &lack->waiting);
}

void atlas_supply_listing(struct atlas *atlas, struct chart *chart, const struct package_facts *facts,
                          void *source, bool is_confirmed)
{
    chart->facts = *facts;
    chart->source = source;
    chart->is_confirmed = is_confirmed;
    atlas->changes_ms = MIN(atlas->changes_ms, facts->standing.changes_ms);
    meet(atlas, &chart->listing);
}

/* Walks under way keep the old chart, whose files they point to. */
bool atlas_supply_fresh_listing(struct atlas *atlas, struct chart *chart, const struct package_facts *facts,
                                void *source, struct err *err)
{
    meet(atlas, &chart->refresh);
    if (!facts)
        return true;
    struct chart *fresh = add_chart(atlas, facts->ecosystem, facts->name, err);
    if (!fresh)
        return false;
    atlas_supply_listing(atlas, fresh, facts, source, true);
    atlas->revision++;
    return true;
}

/* Of a refused file without a sidecar nothing is known, not even that it names no licence. */
static bool check_license(const struct atlas *atlas, struct contents *contents, struct str summary,
                          struct err *err)
{
    const struct lack *lack = &contents->lack;
    const struct ecosystem *ecosystem = lack->chart->facts.ecosystem;
    const str_list *denied = &atlas->profile->deny_licenses;
    str_list declared = { 0 };
    struct str which;
    if (!denied->count || (ecosystem->summarize && !summary.len && !lack->may_download))
        return true;
    if (!ecosystem->read_licenses(atlas->arena, lack->file, summary, &declared, err))
        return false;
    if (license_is_denied(denied, &declared, &which))
        contents->denied_license = which;
    return true;
}

static bool add_own_needs(const struct atlas *atlas, struct contents *contents, struct err *err)
{
    struct str summary = contents->examination->inspection->own_needs;
    struct needs own = { .complete = true };
    if (summary.len && !contents->lack.chart->facts.ecosystem->read_needs(atlas->arena, contents->lack.file,
                                                                          summary, &own, err))
        return false;
    contents->needs.complete = contents->needs.complete && own.complete;
    for (size_t i = 0; i < own.list.count; i++)
        if (!LIST_PUSH(atlas->arena, &contents->needs.list, own.list.items[i], err))
            return false;
    return true;
}

static bool add_inspected(struct atlas *atlas, struct contents *contents, struct err *err)
{
    const struct package_facts *package = &contents->lack.chart->facts;
    contents->examination = facts_of(package, contents->lack.file).examination;
    return !examination_bears_on_tree(contents->examination) ||
           (add_own_needs(atlas, contents, err) &&
            stowaway_find(atlas->arena, atlas->policy, package->ecosystem->dialect, contents->examination,
                          atlas->now_ms, &contents->stowaway, err));
}

bool atlas_supply_contents(struct atlas *atlas, struct lack *lack, struct str summary, struct err *err)
{
    struct contents *contents = CONTAINER_OF(lack, struct contents, lack);
    struct err fault;
    if (!lack->chart->facts.ecosystem->read_needs(atlas->arena, lack->file, summary, &contents->needs,
                                                  &fault) ||
        !check_license(atlas, contents, summary, &fault) || !add_inspected(atlas, contents, &fault))
        return atlas_supply_fault(atlas, lack, &fault, err);
    contents->url_dependency = needs_find_url(&contents->needs);
    if (!contents->url_dependency && atlas->profile->install_scripts != INSTALL_SCRIPTS_FLAG)
        contents->url_dependency = needs_find_bundled_url(&contents->needs); /* Yarn would, and run it */
    meet(atlas, lack);
    return true;
}

bool atlas_supply_fault(struct atlas *atlas, struct lack *lack, const struct err *fault, struct err *err)
{
    meet(atlas, lack);
    if (lack->kind == LACK_CONTENTS && fault->kind == ERR_MISMATCH) {
        struct contents *contents = CONTAINER_OF(lack, struct contents, lack);
        contents->examination = facts_of(&lack->chart->facts, lack->file).examination;
        contents->hash_conflict = true;
        return true;
    }
    lack->fault = keep_fault(atlas, fault, lack->file ? lack->file->name : lack->chart->facts.name, err);
    atlas->revision += lack->kind == LACK_FRESH_LISTING;
    return lack->fault;
}
