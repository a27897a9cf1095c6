#include "command/entry_input.h"
#include "command/folder.h"
#include "command/paging.h"
#include "command/period.h"
#include "command/sandbox_filter.h"
#include "command/ticker.h"
#include "command/visit.h"
#include "command/who_output.h"

struct search {
    struct period period;
    struct sandbox_filter filter;
    const struct culprit *culprit;
    struct who_output output;
    struct paging paging;
    struct err fault; /* of counting */
};

static bool wants(void *context, const struct reception *reception)
{
    struct search *search = context;
    return !search->fault.kind && sandbox_filter_passes(&search->filter, &reception->sandbox) &&
           reception->time_ms >= search->period.since_ms && reception->time_ms <= search->period.until_ms &&
           who_output_count(&search->output, search->culprit, &reception->sandbox, &search->fault) &&
           paging_takes(&search->paging, search->output.receptions);
}

static bool print(void *context, const struct reception *reception, struct err *err)
{
    struct search *search = context;
    return who_output_add(&search->output, search->culprit, reception, err);
}

struct catch_up {
    struct ticker ticker;
    int64_t total;
};

static bool show_catch_up(void *context, int64_t left, struct err *err)
{
    (void)err;
    struct catch_up *catch_up = context;
    struct progress progress = ticker_progress(&catch_up->ticker);
    catch_up->total = MAX(catch_up->total, left);
    progress_report(&progress, (size_t)(catch_up->total - left));
    return true;
}

static bool begin(struct recall *recall, struct store *store, struct arena *arena, struct err *err)
{
    struct catch_up catch_up = { .ticker = ticker_start("log line", "indexed") };
    bool ok =
        recall_begin(recall, store, arena, &(struct catch_up_observer){ show_catch_up, &catch_up }, err);
    ticker_end_p(&catch_up.ticker);
    return ok;
}

static bool read_options(struct invocation *invocation, struct search *search, struct err *err)
{
    bool is_csv = who_wants_csv(invocation);
    if (is_csv && invocation->json && !visit_current()) /* where JSON is only the default */
        return err_set(err, ERR_INVALID, "give --csv or --json, not both");
    search->output = (struct who_output){
        .invocation = invocation,
        .format = is_csv             ? &who_csv
                  : invocation->json ? &who_json
                                     : &who_text,
        .skips_parents = invocation_option(invocation, "no-parents"),
        .is_filtered = invocation_option(invocation, "since") || invocation_option(invocation, "until") ||
                       invocation_option(invocation, "label") || invocation_option(invocation, "owner"),
        .now_ms = clock_now(&system_clock),
        .sandboxes.arena = invocation->arena,
    };
    return paging_read(invocation, &search->paging, err) && period_read(invocation, &search->period, err) &&
           sandbox_filter_read(invocation, &search->filter, err);
}

/* A mistyped --data must not pass for "nobody", so no folder is made. */
static bool who(struct invocation *invocation, struct err *err)
{
    AUTO(folder_close) struct folder folder = { 0 };
    AUTO(recall_end) struct recall recall = { 0 };
    struct search search = { 0 };
    suspect_list suspects = { 0 };
    culprit_list culprits = { 0 };
    if (!read_options(invocation, &search, err) ||
        !folder_open(&folder, &invocation->settings, STORE_EXISTING, err) ||
        !who_input_read(invocation, folder.store, &suspects, err) ||
        !begin(&recall, folder.store, invocation->arena, err) ||
        !who_match(invocation->arena, &recall, &suspects, &culprits, err))
        return false;

    struct reception_visitor visitor = { wants, print, &search, search.output.skips_parents };
    search.output.log_size = recall.log_size;
    search.output.unsearched_files = recall.unsearched_files;
    who_output_begin(&search.output);
    for (size_t i = 0; i < culprits.count; i++) {
        search.culprit = culprits.items[i];
        if (!recall_visit(&recall, &search.culprit->release, &visitor, err))
            return false;
    }
    if (search.fault.kind)
        return err_set(err, search.fault.kind, "%s", search.fault.text);
    who_output_end(&search.output);
    return paging_finish(&search.paging, invocation, err);
}

const struct command who_commands[] = {
    {
        .name = "who",
        .operands = "[SPEC...]",
        .summary = "list the sandboxes that received a package, a range or what an advisory covers",
        .details = "A SPEC is what `deny` takes, or the id or an alias of an advisory in the mirror. Bundled "
                   "copies\n"
                   "count. The exit code is 0 whether or not any sandbox received it.",
        .examples = "sandgate who npm:event-stream@3.3.6\n"
                    "sandgate who MAL-2025-46969 --since 7d --label team=web\n"
                    "sandgate who -f incident.txt --ecosystem npm --csv",
        .options = { OPTIONS({ .name = "file",
                               .letter = 'f',
                               .value = "FILE",
                               .help = "a SPEC, an id or a deny line on each line; - is standard input" },
                             ECOSYSTEM_OPTION,
                             { .name = "since",
                               .value = "TIME",
                               .help = "only first deliveries from then on; 7d is a week ago" },
                             { .name = "until", .value = "TIME", .help = "only first deliveries up to then" },
                             { .name = "label",
                               .value = "KEY[=VALUE]",
                               .help = "only sandboxes with this label; may be repeated" },
                             { .name = "owner", .value = "OWNER", .help = "only sandboxes of this owner" },
                             { .name = "format", .value = "text|csv", .help = "csv is for a spreadsheet" },
                             { .name = "csv", .help = "the same as --format csv" },
                             { .name = "no-parents",
                               .help = "do not look for what depends on it, which is quicker" }),
                     paging_options },
        .run = who,
    },
    { 0 },
};
