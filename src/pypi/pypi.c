#include "pypi/pypi.h"

#include "archive/confined.h"
#include "pypi/metadata.h"
#include "pypi/project.h"

static void add_listing_url(struct buf *url, struct str upstream, struct str name)
{
    buf_addf(url, STR_FMT STR_FMT "/", STR_ARG(upstream), STR_ARG(name));
}

/* Mirrors label their pages carelessly, so the first character decides. */
static bool is_json(struct str body)
{
    str_eat(&body, "\xef\xbb\xbf");
    return str_starts(str_trim(body), "{");
}

static bool parse(struct arena *arena, const struct page *page, struct listing *listing, struct err *err)
{
    listing->link_base = page->url;
    bool read = is_json(page->body) ? project_read_json(arena, page->body, listing, err)
                                    : project_read_html(arena, page, listing, err);
    return read && listing_finish(arena, listing, err) && project_align_sdists(arena, listing, err);
}

/* The legacy API stands beside the index: .../simple/ and .../pypi/NAME/json. */
static void add_dates_url(struct buf *url, struct str upstream, struct str name)
{
    struct str parent = upstream, last;
    str_eat_suffix(&parent, "/");
    if (!str_cut_last(parent, '/', &parent, &last) || str_ends(parent, "/"))
        parent = str_head(upstream, upstream.len - 1); /* the index is the whole site */
    buf_addf(url, STR_FMT "/pypi/" STR_FMT "/json", STR_ARG(parent), STR_ARG(name));
}

static bool read_dates(struct arena *arena, const struct page *page, struct listing *listing, struct err *err)
{
    /* A mirror without that API may answer any path with its home page. */
    return !is_json(page->body) || (project_read_legacy(arena, page->body, listing, err) &&
                                    project_align_sdists(arena, listing, err));
}

/* As installers choose: no yanked file if there is another, then no prerelease. Being allowed counts for
 * less, so that a refused final release is not passed over for a release candidate. */
static int preference(const struct view *view, const struct listed_file *file)
{
    const struct pypi_file *detail = pypi_file_of(file);
    return 4 * !detail->yanked + 2 * !pep440_is_prerelease(&detail->version) + view_allows(view, file);
}

static bool is_preferred(const struct view *view, const struct listed_file *file,
                         const struct listed_file *other)
{
    int order = preference(view, file) - preference(view, other);
    if (!order)
        order = pep440_compare(&pypi_file_of(file)->version, &pypi_file_of(other)->version);
    return order ? order > 0 : pypi_file_of(file)->is_wheel > pypi_file_of(other)->is_wheel;
}

static const struct listed_file *pick(const struct view *view)
{
    const struct listed_file *best = NULL;
    for (size_t i = 0; i < view->listing->files.count; i++)
        if (!best || is_preferred(view, &view->listing->files.items[i], best))
            best = &view->listing->files.items[i];
    return best;
}

static const struct listed_file *find(const struct listing *listing, struct str file_name)
{
    return listing_find(listing, file_name);
}

static bool extract_sidecar(struct arena *arena, int fd, struct str *out, struct err *err)
{
    return confined_extract_zip(arena, fd, "*.dist-info/METADATA", SIDECAR_MAX, out, err);
}

/* An sdist, or a wheel whose metadata cannot be read, declares nothing that we know of. */
static bool declare(struct arena *arena, const struct listed_file *file, int fd, struct declared *out,
                    struct err *err)
{
    struct str text;
    *out = (struct declared){ .dependencies_known = false };
    if (!pypi_file_of(file)->is_wheel)
        return true;
    if (!extract_sidecar(arena, fd, &text, err))
        return err->kind != ERR_SYSTEM;
    return metadata_declare(arena, text, out, err);
}

const struct ecosystem ecosystem_pypi = {
    .id = "pypi",
    .version_marker = "==",
    .listing_accept =
        "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1",
    .add_listing_url = add_listing_url,
    .parse = parse,
    .add_dates_url = add_dates_url,
    .read_dates = read_dates,
    .pick = pick,
    .find = find,
    .declare = declare,
    .extract_sidecar = extract_sidecar,
};
