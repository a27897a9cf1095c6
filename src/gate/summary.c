#include "gate/summary.h"

#include "base/diag.h"
#include "gate/download.h"
#include "gate/sidecar.h"

#define SUMMARY_KEY "summary-2" /* changes when summaries come to say more */

bool summary_read_cached(struct gate *gate, struct arena *arena, const struct package *package,
                         const struct listed_file *file, struct str *out)
{
    struct sha256 key = download_key(package, file, SUMMARY_KEY);
    struct document document;
    struct err absent;
    if (!document_read(gate->cache, arena, &key, &document, &absent))
        return file->sidecar.is_summary && sidecar_read_cached(gate, arena, package, file, out);
    *out = document.body;
    return true;
}

static bool extract(struct gate *gate, struct arena *arena, const struct package *package,
                    const struct listed_file *file, int fd, struct str *out, struct err *err)
{
    PERMIT(&gate->heavy_work);
    if (!package->subject.ecosystem->summarize(arena, file, fd, out, err))
        return upstream_blame(package->subject.upstream, err);
    struct sha256 key = download_key(package, file, SUMMARY_KEY);
    struct document document = {
        .kind = DOCUMENT_SIDECAR, .checked_ms = gate_now(gate), .body = *out, .sha256 = sha256_of(*out)
    };
    return document_store(gate->cache, &key, &document, err);
}

bool summary_read(struct gate *gate, struct arena *arena, struct package *package,
                  const struct listed_file *file, bool may_download, int64_t deadline_ms, struct str *out,
                  struct err *err)
{
    *out = STR_NONE;
    if (summary_read_cached(gate, arena, package, file, out) ||
        (file->sidecar.is_summary && sidecar_fetch(gate, arena, package, file, deadline_ms, out, err)) ||
        !may_download)
        return true;
    AUTO(download_close) struct download download = DOWNLOAD_NONE;
    if (download_open(gate, package, file, deadline_ms, &download, err))
        return extract(gate, arena, package, file, download.fd, out, err);
    if (err->kind == ERR_MISMATCH)
        DIAG(DIAG_WARNING, "integrity", { "package", package->subject.name }, { "file", file->name },
             { "error", str_from(err->text) });
    return false;
}
