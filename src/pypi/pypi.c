#include "pypi/pypi.h"

#include "archive/confined.h"
#include "pypi/candidates.h"
#include "pypi/distribution.h"
#include "pypi/file_path.h"
#include "pypi/licenses.h"
#include "pypi/metadata.h"
#include "pypi/needs.h"
#include "pypi/project.h"
#include "trust/verify.h"

#define PLACEHOLDER_LABEL "refused.by.sandgate."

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
    if (view->is_past && !view_has(view, file))
        return -1;
    if (view->is_replay)
        return view_allows(view, file);
    return 4 * !detail->yanked + 2 * !pep440_is_prerelease(&detail->version) + view_allows(view, file);
}

static bool is_preferred(const struct view *view, const struct listed_file *file,
                         const struct listed_file *other)
{
    int order = preference(view, file) - preference(view, other);
    if (!order)
        order = pypi_compare(file, other);
    return order ? order > 0 : pypi_file_of(file)->is_wheel > pypi_file_of(other)->is_wheel;
}

static const struct listed_file *pick(const struct view *view)
{
    const struct listed_file *best = NULL;
    struct pep440 selected;
    if (view->selector.len && !pep440_parse(view->selector, &selected))
        return NULL;
    for (size_t i = 0; i < view->listing->files.count; i++) {
        const struct listed_file *file = &view->listing->files.items[i];
        if ((!view->selector.len || pep440_compare(&pypi_file_of(file)->version, &selected) == 0) &&
            (!best || is_preferred(view, file, best)))
            best = file;
    }
    return best;
}

static const struct listed_file *find(const struct listing *listing, struct str file_name)
{
    return listing_find(listing, file_name);
}

static void add_claimed_version(struct buf *out, struct str name, struct str file_name)
{
    struct dist_file dist;
    if (dist_file_identify(file_name, name, &dist) && !str_starts(dist.version.local, PLACEHOLDER_LABEL))
        buf_add_pep440(out, &dist.version);
}

static void add_replacing_dashes(struct buf *out, struct str text, char replacement)
{
    for (size_t i = 0; i < text.len; i++)
        buf_addc(out, (char)(text.ptr[i] == '-' ? replacement : text.ptr[i]));
}

/* To a request for another version, pip answers with the versions that it saw; so this one names the rule. */
static bool list_placeholder(struct arena *arena, const char *rule_id, struct listing *listing,
                             struct err *err)
{
    struct buf name = buf_start(arena, 2 * DIST_FILE_NAME_MAX);
    add_replacing_dashes(&name, listing->name, '_');
    buf_adds(&name, "-0+" PLACEHOLDER_LABEL);
    add_replacing_dashes(&name, str_from(rule_id), '.');
    buf_adds(&name, "-py3-none-any.whl");
    struct pypi_link link = { .url = STR("-") };
    return buf_finish(&name, &link.file_name, err) && project_add_link(arena, listing, &link, err);
}

static bool extract_sidecar(struct arena *arena, int fd, struct str *out, struct err *err)
{
    return confined_extract_zip(arena, fd, "*.dist-info/METADATA", SIDECAR_MAX, out, err);
}

static bool summarize(struct arena *arena, const struct listed_file *file, int fd, struct str *out,
                      struct err *err)
{
    *out = STR_NONE;
    if (!pypi_file_of(file)->is_wheel)
        return sdist_summarize(arena, fd, out, err);
    return extract_sidecar(arena, fd, out, err) || err->kind == ERR_INVALID || err->kind == ERR_TOO_BIG;
}

static bool read_needs(struct arena *arena, const struct listed_file *file, struct str summary,
                       struct needs *out, struct err *err)
{
    return pypi_read_needs(arena, summary, !pypi_file_of(file)->is_wheel, out, err);
}

static bool read_licenses(struct arena *arena, const struct listed_file *file, struct str summary,
                          str_list *out, struct err *err)
{
    (void)file;
    return pypi_read_licenses(arena, summary, out, err);
}

/* A file whose metadata cannot be read declares nothing that we know of. */
static bool declare(struct arena *arena, const struct listed_file *file, int fd, struct declared *out,
                    struct err *err)
{
    struct str text;
    *out = (struct declared){ .dependencies_known = false };
    if (!pypi_file_of(file)->is_wheel)
        return sdist_declare(arena, fd, out, err);
    if (!extract_sidecar(arena, fd, &text, err))
        return err->kind != ERR_SYSTEM;
    return metadata_declare(arena, text, out, err);
}

static void add_attestations_link(struct buf *url, struct str upstream, struct str name,
                                  const struct listed_file *file)
{
    (void)upstream, (void)name;
    buf_add(url, file->attestations);
}

static bool verify(struct arena *arena, const struct trust *trust, const struct evidence *evidence,
                   struct provenance *out, struct err *err)
{
    const struct listed_file *file = evidence->file;
    struct artifact artifact = {
        evidence->name, file->version, file->name, { evidence->digest }, file->date
    };
    return !evidence->attestations.len ||
           verify_pep740(arena, trust, &artifact, evidence->attestations, out, err);
}

const struct ecosystem ecosystem_pypi = {
    .id = "pypi",
    .dialect = &dialect_pypi,
    .listing_accept =
        "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1",
    .usual_root = "/simple/",
    .add_listing_url = add_listing_url,
    .parse = parse,
    .add_dates_url = add_dates_url,
    .read_dates = read_dates,
    .pick = pick,
    .find = find,
    .read_path = pypi_read_path,
    .add_claimed_version = add_claimed_version,
    .list_placeholder = list_placeholder,
    .candidates = pypi_candidates,
    .compare = pypi_compare,
    .runtimes_left_out = pypi_pythons_left_out,
    .summarize = summarize,
    .read_needs = read_needs,
    .read_licenses = read_licenses,
    .declare = declare,
    .extract_sidecar = extract_sidecar,
    .inspect = pypi_inspect,
    .strip = pypi_strip,
    .attested_digest = DIGEST_SHA256,
    .attestations_accept = "application/vnd.pypi.integrity.v1+json, application/json;q=0.5",
    .links_attestations = true,
    .add_attestations_link = add_attestations_link,
    .verify = verify,
};
