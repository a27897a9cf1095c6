#include "pypi/offer.h"

#include "base/emit.h"
#include "base/encoding.h"
#include "pypi/pypi.h"

struct offer offer_of(const struct view *view, const struct listed_file *file)
{
    struct alteration alteration = view_alteration(view, file);
    if (!alteration.changes_bytes)
        return (struct offer){ file->digest, file->size, file->attestations.len };
    if (!alteration.copy)
        return (struct offer){ .size = SIZE_UNKNOWN };
    return (struct offer){ digest_from_sha256(&alteration.copy->sha256), alteration.copy->size, false };
}

bool offer_has_fallback(const struct view *view)
{
    return view_allows(view, ecosystem_pypi.pick(view));
}

bool offer_is_shown(const struct view *view, const struct listed_file *file, bool fallback)
{
    return view_has(view, file) || !(fallback || view->is_past);
}

struct yank offer_yank(const struct view *view, const struct listed_file *file, bool fallback)
{
    if (fallback && !view_allows(view, file))
        return (struct yank){ true, view_refusal(view, file) };
    if (view->is_replay)
        return (struct yank){ 0 };
    return (struct yank){ pypi_file_of(file)->yanked, pypi_file_of(file)->yank_reason };
}

static void add_file_url(struct buf *out, const struct view *view, const struct listed_file *file)
{
    struct str listed = view_listed_urls(view, file).file;
    buf_add(out, listed.len ? listed : view->base);
    if (listed.len)
        return;
    buf_addf(out, "%s" STR_FMT "/", view->is_upstreams ? "/" : PYPI_FILES_ROOT, STR_ARG(view->listing->name));
    buf_add_percent(out, file->name, "");
}

void offer_add_url(struct buf *out, const struct view *view, const struct listed_file *file,
                   enum file_part part)
{
    struct str listed = part == PART_ATTESTATIONS ? view_listed_urls(view, file).attestations : STR_NONE;
    buf_add(out, listed);
    if (listed.len)
        return;
    add_file_url(out, view, file);
    buf_adds(out, part == PART_ATTESTATIONS ? PYPI_PROVENANCE_SUFFIX : "");
}

void offer_emit_url(struct buf *json, const char *name, const struct view *view,
                    const struct listed_file *file, enum file_part part)
{
    emit_json(json, name, STR("\""));
    offer_add_url(json, view, file, part);
    buf_addc(json, '"');
}

void offer_emit_hashes(struct buf *json, const char *name, const struct digest *digest)
{
    emit_object(json, name);
    if (digest->kind)
        emit_cstr(json, digest_name(digest->kind), digest_hex(digest).text);
    emit_object_end(json);
}
