/* The pages that Python clients ask for. */
#include "base/clock.h"
#include "base/emit.h"
#include "base/text.h"
#include "pypi/offer.h"
#include "pypi/pypi.h"

static void emit_file(struct buf *json, const struct view *view, const struct listed_file *file,
                      struct yank yank)
{
    struct offer offer = offer_of(view, file);
    emit_object(json, NULL);
    emit_str(json, "filename", file->name);
    offer_emit_url(json, "url", view, file, PART_FILE);
    offer_emit_hashes(json, "hashes", &offer.digest);
    emit_optional(json, "requires-python", pypi_file_of(file)->requires_python);
    if (offer.size != SIZE_UNKNOWN)
        emit_int(json, "size", offer.size);
    if (offer.is_attested)
        offer_emit_url(json, "provenance", view, file, PART_ATTESTATIONS);
    if (file->date.source == DATE_PUBLISHED)
        emit_time(json, "upload-time", file->date.ms);
    /* Not under PEP 658's old name as well: in JSON, that one crashes pip 22.3 to 23.1. */
    if (file->sidecar.digest)
        offer_emit_hashes(json, "core-metadata", file->sidecar.digest);
    else
        emit_bool(json, "core-metadata", file->sidecar.source != SIDECAR_NONE);
    if (yank.reason.len)
        emit_str(json, "yanked", yank.reason);
    else
        emit_bool(json, "yanked", yank.yanked);
    emit_object_end(json);
}

static void emit_versions(struct buf *json, const struct view *view, bool fallback)
{
    const struct listing *listing = view->listing;
    struct map seen = { 0 };
    struct err err;
    emit_array(json, "versions");
    for (size_t i = 0; i < listing->files.count; i++) {
        struct str version = listing->files.items[i].version;
        if (!offer_is_shown(view, &listing->files.items[i], fallback))
            continue;
        if (!map_get(&seen, version))
            emit_str(json, NULL, version);
        if (!map_put(&seen, version, &seen, &err))
            json->failure = err.kind;
    }
    emit_array_end(json);
    map_clear(&seen);
}

/* From 1.1 (PEP 700) on, JSON promises every file's size, which an upstream in HTML does not give. Provenance
 * came with 1.3 (PEP 740). */
static const char *api_version(const struct view *view, bool shows_sizes)
{
    bool is_attested = false;
    for (size_t i = 0; view->listing && i < view->listing->files.count; i++) {
        struct offer offer = offer_of(view, &view->listing->files.items[i]);
        if (shows_sizes && offer.size == SIZE_UNKNOWN)
            return "1.0";
        is_attested = is_attested || offer.is_attested;
    }
    return is_attested ? "1.3" : "1.1";
}

static void render_json(struct buf *json, const struct view *view)
{
    const struct listing *listing = view->listing;
    emit_object(json, NULL);
    emit_object(json, "meta");
    emit_cstr(json, "api-version", api_version(view, true));
    emit_object_end(json);
    if (!listing) {
        emit_json(json, "projects", STR("[]"));
        emit_object_end(json);
        return;
    }
    bool fallback = offer_has_fallback(view);
    emit_str(json, "name", listing->name);
    emit_versions(json, view, fallback);
    emit_array(json, "files");
    for (size_t i = 0; i < listing->files.count; i++)
        if (offer_is_shown(view, &listing->files.items[i], fallback))
            emit_file(json, view, &listing->files.items[i],
                      offer_yank(view, &listing->files.items[i], fallback));
    emit_array_end(json);
    emit_object_end(json);
}

static void add_attribute(struct buf *html, const char *name, struct str value)
{
    buf_addf(html, " %s=\"", name);
    buf_add_html(html, value);
    buf_addc(html, '"');
}

static void add_sidecar_attribute(struct buf *html, const char *name, const struct digest *digest)
{
    if (digest)
        buf_addf(html, " %s=\"%s=%s\"", name, digest_name(digest->kind), digest_hex(digest).text);
    else
        add_attribute(html, name, STR("true"));
}

static void add_anchor(struct buf *html, const struct view *view, const struct listed_file *file,
                       struct yank yank)
{
    struct offer offer = offer_of(view, file);
    buf_adds(html, "<a href=\"");
    offer_add_url(html, view, file, PART_FILE);
    if (offer.digest.kind)
        buf_addf(html, "#%s=%s", digest_name(offer.digest.kind), digest_hex(&offer.digest).text);
    buf_addc(html, '"');
    if (offer.is_attested) {
        buf_adds(html, " data-provenance=\"");
        offer_add_url(html, view, file, PART_ATTESTATIONS);
        buf_addc(html, '"');
    }
    if (pypi_file_of(file)->requires_python.len)
        add_attribute(html, "data-requires-python", pypi_file_of(file)->requires_python);
    if (file->date.source == DATE_PUBLISHED)
        add_attribute(html, "data-upload-time", str_from(time_text(file->date.ms).text));
    if (file->sidecar.source != SIDECAR_NONE) {
        add_sidecar_attribute(html, "data-core-metadata", file->sidecar.digest);
        add_sidecar_attribute(html, "data-dist-info-metadata", file->sidecar.digest);
    }
    if (yank.yanked)
        add_attribute(html, "data-yanked", yank.reason);
    buf_addf(html, ">" STR_FMT "</a><br>\n", STR_ARG(file->name));
}

static void render_html(struct buf *html, const struct view *view)
{
    const struct listing *listing = view->listing;
    struct str title = listing ? listing->name : STR("Simple index");
    buf_addf(html,
             "<!DOCTYPE html>\n<html>\n<head><meta charset=\"utf-8\">"
             "<meta name=\"pypi:repository-version\" content=\"%s\"><title>" STR_FMT
             "</title></head>\n<body>\n",
             api_version(view, false), STR_ARG(title));
    bool fallback = listing && offer_has_fallback(view);
    for (size_t i = 0; listing && i < listing->files.count; i++)
        if (offer_is_shown(view, &listing->files.items[i], fallback))
            add_anchor(html, view, &listing->files.items[i],
                       offer_yank(view, &listing->files.items[i], fallback));
    buf_adds(html, "</body>\n</html>\n");
}

const struct form pypi_json_page = { "application/vnd.pypi.simple.v1+json", .render = render_json };
const struct form pypi_html_page = { "application/vnd.pypi.simple.v1+html", .render = render_html };
const struct form pypi_plain_html_page = { "text/html; charset=utf-8", .render = render_html };
