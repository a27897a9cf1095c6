#include "base/emit.h"
#include "cli/advisory_update.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "cli/ticker.h"

#include <inttypes.h>

static bool show_progress(void *ticker, const struct import_counts *counts, struct err *err)
{
    (void)err;
    struct progress progress = ticker_progress(ticker);
    progress_report(&progress, (size_t)counts->read);
    return true;
}

static void show_problem(void *ticker, const struct import_counts *counts, const char *problem)
{
    if (counts->unusable > PROBLEMS_SHOWN_MAX)
        return;
    ticker_end_p(ticker);
    terminal_say(TONE_WARNING, "warning",
                 counts->unusable < PROBLEMS_SHOWN_MAX ? problem
                                                       : "further unusable records are only counted");
}

static bool report(struct invocation *invocation, const struct advisory_update *update, struct err *err)
{
    const struct import_counts *counts = &update->counts;
    const struct {
        const char *word;
        int64_t count;
    } outcomes[] = {
        { "added", counts->added },         { "updated", counts->updated },
        { "withdrawn", counts->withdrawn }, { "unchanged", counts->unchanged },
        { "skipped", counts->skipped },     { "unusable", counts->unusable },
    };
    struct buf *out = &invocation->out;
    if (invocation->json) {
        emit_object(out, NULL);
        emit_str(out, "source", update->source);
        emit_int(out, "read", counts->read);
        for (size_t i = 0; i < COUNT(outcomes); i++)
            emit_int(out, outcomes[i].word, outcomes[i].count);
        emit_object_end(out);
        buf_addc(out, '\n');
        return true;
    }
    buf_adds(out, "read ");
    buf_add_count(out, counts->read, "record");
    for (size_t i = 0, shown = 0; i < COUNT(outcomes); i++)
        if (outcomes[i].count)
            buf_addf(out, "%s %" PRId64 " %s", shown++ ? "," : ":", outcomes[i].count, outcomes[i].word);
    buf_adds(out, "\nadvisories: ");
    if (!mirror_describe(update->folder->store, clock_now(&system_clock), out, err))
        return false;
    buf_addc(out, '\n');
    return true;
}

static bool import(struct invocation *invocation, struct err *err)
{
    AUTO(folder_close) struct folder folder = { 0 };
    AUTO(ticker_end) struct ticker ticker = ticker_start("record", "read");
    struct advisory_update update = { .folder = &folder,
                                      .observer = { show_progress, show_problem, &ticker } };
    return folder_open(&folder, &invocation->settings, STORE_CREATE, err) && folder_open_log(&folder, err) &&
           advisory_update_from_path(invocation->arena, &update, invocation->operand, err) &&
           report(invocation, &update, err);
}

const struct command advisories_commands[] = {
    {
        .name = "advisories import",
        .operands = "ZIP_OR_DIR_OR_URL",
        .summary = "add OSV records to the local mirror",
        .details = "A later revision of a record replaces an earlier one. Running gates apply them at once.",
        .examples = "sandgate advisories import all.zip\nsandgate advisories import ./our-advisories/",
        .run = import,
    },
    { 0 },
};
