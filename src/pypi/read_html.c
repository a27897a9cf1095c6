/* Upstream pages in HTML (PEP 503). */
#include "base/encoding.h"
#include "base/url.h"
#include "pypi/html.h"
#include "pypi/project.h"

/* "sha256=HEX" */
static bool offer_digest(struct digest *best, struct str text)
{
    struct str algorithm, hex;
    return !str_cut(text, '=', &algorithm, &hex) || project_offer_digest(best, algorithm, hex);
}

static bool read_href(struct arena *arena, struct str href, struct pypi_link *link, struct err *err)
{
    struct str fragment = STR_NONE;
    link->url = str_trim(href);
    str_cut(link->url, '#', &link->url, &fragment);
    for (struct str part; str_next(&fragment, '&', &part);)
        link->promises_hash |= !offer_digest(&link->digest, part);

    /* Clients take the name from the URL, not from the link's text. One that cannot be decoded is skipped. */
    link->file_name = str_after_last(str_before(link->url, '?'), '/');
    return !str_contains(link->file_name, "%") ||
           percent_decode(arena, link->file_name, &link->file_name, err) || err->kind == ERR_INVALID;
}

static bool read_anchor(struct arena *arena, const struct html_tag *tag, struct listing *listing,
                        struct err *err)
{
    struct pypi_link link = { .size = SIZE_UNKNOWN };
    struct str href, sidecar, reason;
    link.yanked = html_attribute(tag, "data-yanked", &reason);
    link.has_sidecar = (html_attribute(tag, "data-core-metadata", &sidecar) ||
                        html_attribute(tag, "data-dist-info-metadata", &sidecar)) &&
                       !str_is(sidecar, "false");
    offer_digest(&link.sidecar_digest, sidecar);
    return html_attribute_text(arena, tag, "href", &href, err) && read_href(arena, href, &link, err) &&
           html_attribute_text(arena, tag, "data-requires-python", &link.requires_python, err) &&
           html_attribute_text(arena, tag, "data-upload-time", &link.upload_time, err) &&
           html_attribute_text(arena, tag, "data-provenance", &link.provenance, err) &&
           html_attribute_text(arena, tag, "data-yanked", &link.yank_reason, err) &&
           project_add_link(arena, listing, &link, err);
}

static bool read_base(struct arena *arena, const struct html_tag *tag, struct listing *listing,
                      struct err *err)
{
    struct str href;
    struct url url;
    if (!html_attribute_text(arena, tag, "href", &href, err) ||
        (href.len && !url_resolve(arena, listing->link_base, href, &url, err)))
        return false;
    listing->link_base = href.len ? url.text : listing->link_base;
    return true;
}

static bool read_meta(const struct html_tag *tag, struct err *err)
{
    struct str name, content;
    html_attribute(tag, "name", &name);
    html_attribute(tag, "content", &content);
    return !str_is(name, "pypi:repository-version") || project_check_api_version(content, err);
}

/* A project without files is told from a maintenance page by what index servers put on it. */
static bool says_it_is_an_index(struct str body)
{
    return str_contains(body, "pypi:repository-version") || str_contains(body, "Links for ") ||
           str_contains(body, "links for ");
}

bool project_read_html(struct arena *arena, const struct page *page, struct listing *listing, struct err *err)
{
    struct str rest = page->body;
    bool opened = false, closed = false, in_anchor = false;
    for (struct html_tag tag; html_next_tag(&rest, &tag);) {
        opened |= str_is_nocase(tag.name, "html") || str_is_nocase(tag.name, "body");
        closed |= str_is_nocase(tag.name, "/html") || str_is_nocase(tag.name, "/body");
        in_anchor = str_is_nocase(tag.name, "a");
        if ((in_anchor && !read_anchor(arena, &tag, listing, err)) ||
            (str_is_nocase(tag.name, "base") && !read_base(arena, &tag, listing, err)) ||
            (str_is_nocase(tag.name, "meta") && !read_meta(&tag, err)))
            return false;
    }
    /* HTML may leave its closing tags out, so their absence counts only beside another sign. */
    bool empty = !listing->files.count && !listing->skipped;
    if (rest.len || (opened && !closed && (page->may_be_cut || in_anchor || empty)))
        return err_set(err, ERR_INVALID, "the HTML is cut short");
    return !empty || says_it_is_an_index(page->body) || err_set(err, ERR_INVALID, "it is not a project page");
}
