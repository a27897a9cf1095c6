#include "cli/advisory_update.h"

#include "audit/events.h"
#include "base/fs.h"
#include "cli/advisory_files.h"

static struct import *begin(struct advisory_update *update, struct err *err)
{
    return import_begin(update->folder->store, &update->observer, err);
}

/* The entry comes first, so that no change is ever in force that the log lacks. */
static bool commit(struct advisory_update *update, struct import *import, struct err *err)
{
    const struct import_counts *counts = import_counts(import);
    struct advisories_event event = { update->source, counts->added, counts->updated, counts->withdrawn,
                                      counts->unusable };
    update->counts = *counts;
    return (!import_has_changes(import) || audit_advisories(update->folder->audit, &event, err)) &&
           import_commit(import, clock_now(&system_clock), err);
}

static bool check_not_empty(const struct advisory_update *update, const struct import *import,
                            struct err *err)
{
    const struct import_counts *counts = import_counts(import);
    return counts->read > counts->skipped + counts->unusable ||
           err_set(err, ERR_INVALID, STR_FMT " holds no %sOSV records%s", STR_ARG(update->source),
                   counts->unusable ? "usable " : "", counts->skipped ? " for npm or PyPI" : "");
}

bool advisory_update_from_path(struct arena *arena, struct advisory_update *update, const char *path,
                               struct err *err)
{
    update->source = str_from(path_absolute(arena, path, err));
    AUTO(import_free) struct import *import = update->source.len ? begin(update, err) : NULL;
    return import && advisory_files_read(import, path, err) && check_not_empty(update, import, err) &&
           commit(update, import, err);
}
