#include "npm/npm.h"

#include "npm/manifest.h"
#include "npm/tags.h"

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
    const struct listed_file *latest = tag_latest(view);
    return latest ? latest : tag_latest(&(struct view){ .listing = view->listing });
}

static const struct listed_file *pick(const struct view *view)
{
    if (!view->selector.len || str_is(view->selector, "latest"))
        return pick_latest(view);
    const struct listed_file *exact = packument_find_version(view->listing, view->selector);
    const struct packument *packument = packument_of(view->listing);
    for (size_t i = packument->tags.count; !exact && i-- > 0;) {
        const struct npm_tag *tag = &packument->tags.items[i];
        if (str_eq(tag->name, view->selector)) {
            const struct listed_file *allowed = tag_other(view, tag);
            return allowed ? allowed : tag->target;
        }
    }
    return exact;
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

static bool declare(struct arena *arena, const struct listed_file *file, int fd, struct declared *out,
                    struct err *err)
{
    (void)fd;
    return manifest_declare(arena, file, out, err);
}

const struct ecosystem ecosystem_npm = {
    .id = "npm",
    .version_marker = "@",
    .listing_accept = "application/json", /* the full form, since only that has the dates */
    .add_listing_url = add_listing_url,
    .parse = packument_parse,
    .pick = pick,
    .find = find,
    .declare = declare,
};
