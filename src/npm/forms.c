/* The documents that npm clients ask for. */
#include "base/clock.h"
#include "base/emit.h"
#include "npm/manifest.h"
#include "npm/npm.h"
#include "npm/tags.h"

#define REASONS_SHOWN 3

/* With only prereleases to fall back to, `latest` is dropped and npm explains from policyRestrictions. The
 * clients that take the abbreviated form would be baffled, or install a prerelease; for them it stays listed,
 * so that its download explains. */
static const struct listed_file *latest_of(const struct view *view, bool abbreviated)
{
    return abbreviated ? ecosystem_npm.pick(view) : tag_latest(view);
}

static void emit_tag(struct buf *json, struct str name, const struct listed_file *file)
{
    if (!file)
        return;
    emit_name(json, name);
    emit_str(json, NULL, file->version);
}

static void emit_tags(struct buf *json, const char *name, const struct view *view,
                      const struct listed_file *latest)
{
    const struct packument *packument = packument_of(view->listing);
    emit_object(json, name);
    emit_tag(json, STR("latest"), latest);
    for (size_t i = 0; i < packument->tags.count; i++)
        emit_tag(json, packument->tags.items[i].name, tag_other(view, &packument->tags.items[i]));
    emit_object_end(json);
}

static void emit_versions(struct buf *json, const struct view *view, const struct listed_file *latest,
                          bool abbreviated)
{
    emit_object(json, "versions");
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if (view_allows(view, file) || file == latest) {
            emit_name(json, file->version);
            manifest_emit(json, view, file, abbreviated);
        }
    }
    emit_object_end(json);
}

/* In the abbreviated form too, since Yarn berry refuses a version without a time. */
static void emit_times(struct buf *json, const struct view *view, const struct listed_file *latest,
                       bool abbreviated)
{
    int64_t created = TIME_NEVER, modified = 0;
    emit_object(json, "time");
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if ((!view_allows(view, file) && file != latest) || file->date.source == DATE_UNKNOWN)
            continue;
        emit_name(json, file->version);
        emit_time(json, NULL, file->date.ms);
        created = MIN(created, file->date.ms);
        modified = MAX(modified, file->date.ms);
    }
    if (modified) {
        emit_time(json, "created", created);
        emit_time(json, "modified", modified);
    }
    emit_object_end(json);
    if (modified && abbreviated)
        emit_time(json, "modified", modified);
}

/* npm prefers any other version to these, and fails with the message when it has no choice. */
static void emit_restrictions(struct buf *json, const struct view *view)
{
    struct buf message = BUF_ON_STACK(REASONS_SHOWN * 8 * KIB);
    size_t refused = 0;
    for (size_t i = view->listing->files.count; i-- > 0;) {
        const struct listed_file *file = &view->listing->files.items[i];
        if (view_allows(view, file))
            continue;
        if (!refused++) {
            emit_object(json, "policyRestrictions");
            emit_object(json, "versions");
        }
        emit_name(json, file->version);
        emit_object(json, NULL);
        emit_str(json, "name", view->listing->name);
        emit_str(json, "version", file->version);
        emit_object_end(json);
        if (refused <= REASONS_SHOWN)
            buf_addf(&message, "%s" STR_FMT, refused > 1 ? "\n" : "", STR_ARG(view_refusal(view, file)));
    }
    if (!refused)
        return;
    if (refused > REASONS_SHOWN)
        buf_addf(&message, "\nIt holds back %zu more versions; see /-/why on the gate.",
                 refused - REASONS_SHOWN);
    emit_object_end(json);
    emit_str(json, "message", buf_text(&message));
    emit_object_end(json);
}

static void emit_packument(struct buf *json, const struct view *view, bool abbreviated)
{
    const struct packument *packument = packument_of(view->listing);
    emit_object(json, NULL);
    if (!abbreviated)
        emit_str(json, "_id", view->listing->name);
    emit_str(json, "name", view->listing->name);
    const struct listed_file *latest = latest_of(view, abbreviated);
    emit_tags(json, "dist-tags", view, latest);
    emit_versions(json, view, latest, abbreviated);
    emit_times(json, view, latest, abbreviated);
    emit_restrictions(json, view);
    for (size_t i = 0; !abbreviated && i < packument->descriptive.count; i++)
        emit_json(json, NULL, packument->descriptive.items[i]);
    emit_object_end(json);
}

static void render_full(struct buf *json, const struct view *view)
{
    emit_packument(json, view, false);
}

static void render_abbreviated(struct buf *json, const struct view *view)
{
    emit_packument(json, view, true);
}

static void render_tags(struct buf *json, const struct view *view)
{
    emit_tags(json, NULL, view, tag_latest(view));
}

static void render_manifest(struct buf *json, const struct view *view)
{
    manifest_emit(json, view, ecosystem_npm.pick(view), false);
}

const struct form npm_full_packument = { "application/json", .render = render_full };
const struct form npm_abbreviated_packument = { "application/vnd.npm.install-v1+json",
                                                .render = render_abbreviated };
const struct form npm_dist_tags = { "application/json", .render = render_tags };
const struct form npm_manifest = { "application/json", .render = render_manifest };
