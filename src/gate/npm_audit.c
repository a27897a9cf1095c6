#include "gate/npm_audit.h"

#include "advisory/mirror.h"
#include "gate/parts.h"
#include "npm/audit_report.h"

#include <libdeflate.h>

#define SCRATCH_BUDGET (256 * MIB)
#define GZIP_MAGIC "\x1f\x8b"

DEFINE_AUTO(struct libdeflate_decompressor *, libdeflate_free_decompressor);

/* A gzip stream ends in the size of its content. */
static size_t claimed_size(struct str gzipped)
{
    size_t size = 0;
    for (size_t i = 1; i <= MIN(gzipped.len, 4); i++)
        size = size << 8 | (unsigned char)gzipped.ptr[gzipped.len - i];
    return size;
}

static bool inflate_body(struct arena *arena, struct str *body, struct err *err)
{
    size_t size = claimed_size(*body), consumed = 0;
    if (size > AUDIT_BODY_MAX)
        return err_set(err, ERR_INVALID, "the body is cut short, or inflates to over %zu MiB",
                       AUDIT_BODY_MAX / MIB);
    AUTO(libdeflate_free_decompressor)
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    char *bytes = ARENA_NEW(arena, char, size + 1, err);
    if (!decompressor || !bytes)
        return err_no_memory(err);
    if (libdeflate_gzip_decompress_ex(decompressor, body->ptr, body->len, bytes, size, &consumed, NULL) !=
            LIBDEFLATE_SUCCESS ||
        consumed != body->len)
        return err_set(err, ERR_INVALID, "the body is not one whole gzip stream");
    *body = (struct str){ bytes, size };
    return true;
}

static bool report_on(struct arena *arena, struct store *store, const struct audit_request *request,
                      struct str *report, struct err *err)
{
    advisory_list *advisories = ARENA_NEW(arena, advisory_list, request->packages.count + 1, err);
    if (!advisories)
        return false;
    for (size_t i = 0; i < request->packages.count; i++)
        if (!mirror_find(arena, store, &dialect_npm, request->packages.items[i]->name, &advisories[i], err))
            return false;
    return audit_report_write(arena, request, advisories, report, err);
}

bool gate_npm_audit(struct gate *gate, struct arena *arena, enum audit_form form, struct str body,
                    struct str *report, struct err *err)
{
    struct mirror_state mirror;
    if (!mirror_state(gate->store, &dialect_npm, &mirror, err))
        return false;
    if (!mirror.records)
        return err_set(err, ERR_NOT_FOUND, "no npm advisories are loaded");
    PERMIT(&gate->heavy_work);
    AUTO(arena_free) struct arena *scratch = arena_new(SCRATCH_BUDGET, err);
    struct audit_request request;
    struct str text;
    return scratch && (!str_starts(body, GZIP_MAGIC) || inflate_body(scratch, &body, err)) &&
           audit_request_parse(scratch, form, body, &request, err) &&
           report_on(scratch, gate->store, &request, &text, err) && arena_copy(arena, text, report, err);
}
