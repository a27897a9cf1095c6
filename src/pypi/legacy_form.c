/* The legacy JSON API, which Poetry reads: a project or, with a selector, one release. It is made of what the
 * index and the release's own metadata say, so it cannot disagree with what is installed. */
#include "base/clock.h"
#include "base/emit.h"
#include "pypi/metadata.h"
#include "pypi/offer.h"
#include "pypi/pypi.h"
#include "pypi/sdist.h"

static str_list values_of(struct buf *json, struct str summary, const char *field)
{
    str_list values = { 0 };
    struct err err;
    if (summary.len && !metadata_values(json->arena, summary, field, &values, &err))
        json->failure = err.kind;
    return values;
}

static struct str value_of(struct buf *json, struct str summary, const char *field, struct str otherwise)
{
    str_list values = values_of(json, summary, field);
    return values.count ? values.items[0] : otherwise;
}

static void emit_values(struct buf *json, const char *name, struct str summary, const char *field)
{
    str_list values = values_of(json, summary, field);
    emit_array(json, name);
    for (size_t i = 0; i < values.count; i++)
        emit_str(json, NULL, values.items[i]);
    emit_array_end(json);
}

static void emit_yank(struct buf *json, struct yank yank)
{
    emit_bool(json, "yanked", yank.yanked);
    emit_str_or_null(json, "yanked_reason", yank.reason);
}

/* A null `requires_dist` sends the client to the files, which also tell it why they are refused. */
static void emit_info(struct buf *json, const struct view *view, const struct listed_file *pick,
                      bool fallback)
{
    struct str summary = view->summary;
    bool is_wheel = pypi_file_of(pick)->is_wheel;
    emit_object(json, "info");
    emit_str(json, "name", value_of(json, summary, "Name", view->listing->name));
    emit_str(json, "version", pick->version);
    emit_str_or_null(json, "summary", value_of(json, summary, SUMMARY_DESCRIPTION, STR_NONE));
    emit_str_or_null(json, "requires_python", pypi_file_of(pick)->requires_python);
    if (is_wheel ? summary.len : values_of(json, summary, SUMMARY_STATIC).count)
        emit_values(json, "requires_dist", summary, "Requires-Dist");
    else
        emit_null(json, "requires_dist");
    emit_values(json, "provides_extra", summary, "Provides-Extra");
    emit_yank(json, offer_yank(view, pick, fallback));
    emit_object_end(json);
}

static void emit_file(struct buf *json, const struct view *view, const struct listed_file *file,
                      bool fallback)
{
    struct offer offer = offer_of(view, file);
    emit_object(json, NULL);
    emit_str(json, "filename", file->name);
    offer_emit_url(json, "url", view, file, PART_FILE);
    offer_emit_hashes(json, "digests", &offer.digest);
    emit_cstr(json, "packagetype", pypi_file_of(file)->is_wheel ? "bdist_wheel" : "sdist");
    emit_str_or_null(json, "requires_python", pypi_file_of(file)->requires_python);
    if (offer.size != SIZE_UNKNOWN)
        emit_int(json, "size", offer.size);
    if (file->date.source == DATE_PUBLISHED) {
        emit_str(json, "upload_time", str_before(str_from(time_text_seconds(file->date.ms).text), 'Z'));
        emit_time(json, "upload_time_iso_8601", file->date.ms);
    }
    emit_yank(json, offer_yank(view, file, fallback));
    emit_object_end(json);
}

static int by_version(const struct listed_file *a, const struct listed_file *b, const void *context)
{
    (void)context;
    int order = pypi_compare(a, b);
    return order ? order : str_compare(a->name, b->name);
}

static file_list shown_files(struct buf *json, const struct view *view, bool fallback)
{
    file_list files = { 0 };
    struct err err;
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if (offer_is_shown(view, file, fallback) && !LIST_PUSH(json->arena, &files, file, &err))
            json->failure = err.kind;
    }
    files_sort(&files, by_version, NULL);
    return files;
}

static void emit_releases(struct buf *json, const struct view *view, const file_list *files, bool fallback)
{
    emit_object(json, "releases");
    for (size_t i = 0; i < files->count;) {
        const struct listed_file *first = files->items[i];
        emit_name(json, first->version);
        emit_array(json, NULL);
        for (; i < files->count && pypi_compare(files->items[i], first) == 0; i++)
            emit_file(json, view, files->items[i], fallback);
        emit_array_end(json);
    }
    emit_object_end(json);
}

static void render(struct buf *json, const struct view *view)
{
    const struct listed_file *pick = ecosystem_pypi.pick(view);
    bool fallback = offer_has_fallback(view);
    file_list files = shown_files(json, view, fallback);
    emit_object(json, NULL);
    if (pick) /* a name that is refused may be too long even for a placeholder */
        emit_info(json, view, pick, fallback);
    emit_array(json, "urls");
    for (size_t i = 0; pick && i < files.count; i++)
        if (pypi_compare(files.items[i], pick) == 0)
            emit_file(json, view, files.items[i], fallback);
    emit_array_end(json);
    if (!view->selector.len)
        emit_releases(json, view, &files, fallback);
    emit_object_end(json);
}

const struct form pypi_legacy_json = { "application/json", render, .shows_summary = true };
