#include "policy/naming.h"

#include "base/text.h"
#include "model/purl.h"

#define QUOTE_MAX 120
#define REASON_MAX 300

static void add_within(struct buf *text, struct str outside, size_t limit)
{
    buf_add_printable(text, utf8_head(outside, limit));
    buf_adds(text, outside.len > limit ? "..." : "");
}

void buf_add_quote(struct buf *text, struct str outside)
{
    add_within(text, outside, QUOTE_MAX);
}

void buf_add_sentence(struct buf *text, struct str outside)
{
    add_within(text, outside, REASON_MAX);
}

void buf_add_release(struct buf *text, const struct package_facts *package, struct str version)
{
    buf_add(text, package->name);
    if (version.len)
        buf_addf(text, "%s" STR_FMT, package->ecosystem->dialect->version_marker, STR_ARG(version));
}

bool release_purl(struct arena *arena, const struct package_facts *package, struct str version,
                  struct str *out, struct err *err)
{
    struct buf purl = buf_start(arena, PURL_TEXT_MAX);
    buf_add_purl(&purl, package->ecosystem->id, package->name, version);
    return buf_finish(&purl, out, err);
}

void buf_add_path(struct buf *text, const str_list *path)
{
    for (size_t i = 0; i < path->count; i++)
        buf_addf(text, "%s" STR_FMT, i ? " > " : "", STR_ARG(path->items[i]));
}

void buf_add_address(struct buf *text, struct str address)
{
    struct str url = str_before(address, '?'), scheme, rest, credentials, host;
    if (str_cut(url, ':', &scheme, &rest) && str_eat(&rest, "//") &&
        str_cut_last(str_before(rest, '/'), '@', &credentials, &host)) {
        buf_add_quote(text, scheme);
        buf_adds(text, "://");
        url = str_skip(rest, credentials.len + 1);
    }
    buf_add_quote(text, url);
}

void buf_add_need(struct buf *text, const struct ecosystem *ecosystem, const struct need *need)
{
    if (need->source == FROM_REGISTRY)
        buf_add(text, need->name);
    else
        buf_add_quote(text, need->name);
    if (need->source != FROM_REGISTRY) {
        buf_adds(text, need->name.len ? " from " : "");
        buf_add_address(text, need->range);
    } else if (need->range.len) {
        buf_adds(text, *ecosystem->dialect->exact_operator ? "" : ecosystem->dialect->version_marker);
        buf_add_quote(text, need->range);
    }
}
