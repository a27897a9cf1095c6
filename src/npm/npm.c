#include "npm/npm.h"

#include "base/clock.h"

#include "npm/candidates.h"
#include "npm/manifest.h"
#include "npm/needs.h"
#include "npm/scope.h"
#include "npm/tags.h"
#include "npm/tarball.h"
#include "npm/tarball_path.h"
#include "npm/vouchers.h"

static void add_listing_url(struct buf *url, struct str upstream, struct str name)
{
    struct str scope;
    buf_add(url, upstream);
    if (str_cut(name, '/', &scope, &name))
        buf_addf(url, STR_FMT "%%2f", STR_ARG(scope));
    buf_add(url, name);
}

static const struct listed_file *pick_latest(const struct view *view)
{
    struct view unrefused = view_unrefused(view);
    const struct listed_file *latest = tag_latest(view);
    if (!latest)
        latest = tag_latest(&unrefused);
    return latest ? latest : tag_latest(&(struct view){ .listing = view->listing });
}

static const struct listed_file *pick(const struct view *view)
{
    if (!view->selector.len || str_is(view->selector, "latest"))
        return pick_latest(view);
    const struct listed_file *exact = packument_find_version(view->listing, view->selector);
    const struct npm_tag *tag = exact ? NULL : tag_named(view->listing, view->selector);
    if (!tag)
        return exact;
    const struct listed_file *allowed = tag_other(view, tag);
    return allowed ? allowed : tag->target;
}

static const struct listed_file *find(const struct listing *listing, struct str file_name)
{
    const struct listed_file *file = listing_find(listing, file_name);
    /* A lockfile made against the upstream has the upstream's name for the file. */
    for (size_t i = 0; !file && i < listing->files.count; i++)
        if (str_eq(str_after_last(str_before(listing->files.items[i].link, '?'), '/'), file_name))
            file = &listing->files.items[i];
    return file;
}

static void add_claimed_version(struct buf *out, struct str name, struct str file_name)
{
    struct str base = str_after_last(name, '/'), version = str_skip(file_name, base.len);
    struct semver parsed;
    if (str_eq(str_head(file_name, base.len), base) && str_eat(&version, "-") &&
        str_eat_suffix(&version, ".tgz") && semver_parse(version, true, &parsed))
        buf_add(out, version);
}

static bool read_needs(struct arena *arena, const struct listed_file *file, struct str summary,
                       struct needs *out, struct err *err)
{
    return npm_read_needs(arena, summary.len ? summary : npm_version_of(file)->manifest, out, err);
}

static bool read_licenses(struct arena *arena, const struct listed_file *file, struct str summary,
                          str_list *out, struct err *err)
{
    (void)summary;
    return manifest_licenses(arena, npm_version_of(file)->manifest, out, err);
}

static bool declare(struct arena *arena, const struct listed_file *file, int fd, struct declared *out,
                    struct err *err)
{
    (void)fd;
    return manifest_declare(arena, file, out, err);
}

const struct ecosystem ecosystem_npm = {
    .id = "npm",
    .dialect = &dialect_npm,
    .listing_accept = "application/json", /* the full form, since only that has the dates */
    .usual_root = "/",
    .superseded_grace_ms = 365 * DAY_MS,
    .add_listing_url = add_listing_url,
    .parse = packument_parse,
    .pick = pick,
    .find = find,
    .read_path = npm_read_path,
    .add_claimed_version = add_claimed_version,
    .candidates = npm_candidates,
    .compare = npm_compare,
    .first_use_of_scope = npm_first_use_of_scope,
    .read_needs = read_needs,
    .read_licenses = read_licenses,
    .declare = declare,
    .inspect = npm_inspect,
    .strip = npm_strip,
    .add_claim = npm_add_claim,
    .attested_digest = DIGEST_SHA512,
    .attestations_accept = "application/json",
    .add_attestations_link = vouchers_add_link,
    .add_signatures = vouchers_add_signatures,
    .verify = vouchers_verify,
};
