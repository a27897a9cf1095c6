#include "npm/packument.h"

#include "base/scan.h"
#include "base/url.h"
#include "model/names.h"
#include "model/npm_spec.h"
#include "npm/needs.h"
#include "npm/platform.h"
#include "npm/tarball.h"
#include "npm/vouchers.h"

#define FILE_NAME_MAX (PACKAGE_NAME_MAX + SEMVER_TEXT_MAX + sizeof "-.tgz")
#define TAGS_MAX 4096

/* What is passed on from the top level. The rest is rebuilt, or could list files behind the gate's back. */
static const char *const descriptive_members[] = {
    "description", "readme", "readmeFilename", "homepage",    "keywords",     "repository",
    "author",      "bugs",   "license",        "maintainers", "contributors",
};

/* Whatever the upstream calls a tarball, the gate gives it the usual name. */
static void add_file_name(struct buf *out, struct str name, struct str version)
{
    buf_add(out, str_after_last(name, '/'));
    buf_addc(out, '-');
    buf_add(out, version);
    buf_adds(out, ".tgz");
}

struct listed_file *packument_find_version(const struct listing *listing, struct str version)
{
    struct buf file_name = BUF_ON_STACK(FILE_NAME_MAX);
    add_file_name(&file_name, listing->name, version);
    return file_name.failure ? NULL : listing_find(listing, buf_text(&file_name));
}

static struct digest strongest_digest(struct str integrity, struct str shasum)
{
    struct digest best = digest_from_integrity(integrity), sha1;
    return best.kind < DIGEST_SHA1 && digest_from_hex(DIGEST_SHA1, shasum, &sha1) ? sha1 : best;
}

static bool says_something(struct str value)
{
    return value.len && !str_is(value, "null") && !str_is(value, "false") && !str_is(value, "\"\"");
}

/* Leaves the link empty if the version cannot be served. */
static bool read_dist(struct arena *arena, struct str dist, struct listed_file *file, struct err *err)
{
    struct str tarball, integrity, shasum;
    const struct scan_field fields[] = { { "tarball", &tarball },
                                         { "integrity", &integrity },
                                         { "shasum", &shasum } };
    scan_fields(dist, fields, COUNT(fields));
    bool promises_hash = says_something(integrity) || says_something(shasum);
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!scan_text(arena, *fields[i].value, fields[i].value, err))
            return false;
    file->digest = strongest_digest(integrity, shasum);
    if (tarball.len <= URL_MAX && (file->digest.kind || !promises_hash))
        file->link = tarball;
    return true;
}

static bool has_only_plain_specs(struct str group)
{
    struct scan_member member;
    for (struct scan scan = scan_object(group); scan_member(&scan, &member);)
        if (!npm_name_is_plain(member.name) || !npm_spec_is_plain(member.value))
            return false;
    return !group.len || scan_is_object(group);
}

/* A manifest that is over a limit does not spoil the listing: it fails its own walk. */
static bool find_url_dependency(struct arena *arena, struct str manifest, struct listed_file *file,
                                struct err *err)
{
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct needs needs;
    if (!scratch || !npm_read_needs(scratch, manifest, &needs, err))
        return err->kind == ERR_TOO_BIG;
    const struct need *found = needs_find_url(&needs);
    if (!found)
        return true;
    struct need *kept = ARENA_NEW(arena, struct need, 1, err);
    file->url_dependency = kept;
    return kept && arena_copy(arena, found->name, &kept->name, err) &&
           arena_copy(arena, found->range, &kept->range, err);
}

static bool read_version(struct arena *arena, const struct scan_member *member, struct listing *listing,
                         struct err *err)
{
    struct npm_version *version = ARENA_NEW(arena, struct npm_version, 1, err);
    struct listed_file file = { .size = SIZE_UNKNOWN, .detail = version };
    struct str dist, deprecated, required, optional, peers, repository, os, cpu;
    const struct scan_field fields[] = {
        { "os", &os },
        { "cpu", &cpu },
        { "repository", &repository },
        { "dist", &dist },
        { "deprecated", &deprecated },
        { "dependencies", &required },
        { "optionalDependencies", &optional },
        { "peerDependencies", &peers },
    };
    scan_fields(member->value, fields, COUNT(fields));
    if (!version || !arena_copy(arena, member->name, &file.version, err) ||
        !read_dist(arena, dist, &file, err) || !vouchers_read_signs(arena, dist, repository, &file, err))
        return false;
    if (!file.link.len || !str_is_word(file.version, ".+-") ||
        !semver_parse(file.version, true, &version->semver)) {
        listing->skipped++;
        return true;
    }
    version->manifest = member->value;
    version->deprecated = says_something(deprecated);
    file.is_for_elsewhere = !platform_is_ours(os, cpu);
    file.is_prerelease = version->semver.prerelease.len;
    file.routes = npm_listed_routes(member->value);
    if (!(has_only_plain_specs(required) && has_only_plain_specs(optional) && has_only_plain_specs(peers)) &&
        !find_url_dependency(arena, member->value, &file, err))
        return false;

    struct buf name = BUF_ON_STACK(FILE_NAME_MAX);
    add_file_name(&name, listing->name, file.version);
    return buf_finish(&name, &file.name, err) && arena_copy(arena, file.name, &file.name, err) &&
           listing_add(arena, listing, &file, err);
}

static bool read_times(struct arena *arena, struct str times, struct listing *listing, struct err *err)
{
    struct scan_member member;
    for (struct scan scan = scan_object(times); scan_member(&scan, &member);) {
        struct listed_file *file = packument_find_version(listing, member.name);
        struct str text;
        if (!scan_text(arena, member.value, &text, err))
            return false;
        if (file)
            file->date = date_published(text);
    }
    return true;
}

static bool read_tags(struct arena *arena, struct str tags, struct listing *listing, struct err *err)
{
    struct packument *packument = listing->detail;
    struct scan_member member;
    for (struct scan scan = scan_object(tags); scan_member(&scan, &member);) {
        struct npm_tag tag;
        struct str version;
        if (!scan_text(arena, member.value, &version, err) || !arena_copy(arena, member.name, &tag.name, err))
            return false;
        tag.target = packument_find_version(listing, version);
        if (str_is(tag.name, "latest"))
            packument->latest = tag.target;
        else if (tag.target && tag.name.len && packument->tags.count < TAGS_MAX &&
                 !LIST_PUSH(arena, &packument->tags, tag, err))
            return false;
    }
    return true;
}

struct top_level {
    struct str name, id, versions, time, tags;
};

static bool read_top_level(struct arena *arena, struct str root, struct packument *packument,
                           struct top_level *top, struct err *err)
{
    const struct scan_field fields[] = {
        { "name", &top->name }, { "_id", &top->id },         { "versions", &top->versions },
        { "time", &top->time }, { "dist-tags", &top->tags },
    };
    struct scan_member member;
    for (struct scan scan = scan_object(root); scan_member(&scan, &member);) {
        for (size_t i = 0; i < COUNT(fields); i++)
            if (str_is(member.name, fields[i].name))
                *fields[i].value = member.value;
        if (str_is_any(member.name, descriptive_members, COUNT(descriptive_members)) &&
            !LIST_PUSH(arena, &packument->descriptive, member.text, err))
            return false;
    }
    /* What is left of an unpublished package has a name but no versions; an error in JSON has neither. */
    bool is_stub = (top->name.len || top->id.len) && (!top->versions.len || str_is(top->versions, "null"));
    return is_stub || scan_is_object(top->versions) || err_set(err, ERR_INVALID, "it is not a packument");
}

/* A registry that ignores case would otherwise pass one package off as another. */
static bool check_name(struct arena *arena, struct str value, struct str expected, struct err *err)
{
    struct str name;
    return scan_text(arena, value, &name, err) &&
           (!name.len || str_eq(name, expected) ||
            err_set(err, ERR_INVALID, "it is the packument of another name"));
}

bool packument_parse(struct arena *arena, const struct page *page, struct listing *listing, struct err *err)
{
    struct str root;
    struct top_level top = { 0 };
    listing->link_base = page->url;
    listing->detail = ARENA_NEW(arena, struct packument, 1, err);
    if (!listing->detail || !scan_document(page->body, &root, err) ||
        !read_top_level(arena, root, listing->detail, &top, err) ||
        !check_name(arena, top.name, listing->name, err))
        return false;

    struct scan_member member;
    for (struct scan scan = scan_object(top.versions); scan_member(&scan, &member);)
        if (!read_version(arena, &member, listing, err))
            return false;
    return listing_finish(arena, listing, err) && read_times(arena, top.time, listing, err) &&
           read_tags(arena, top.tags, listing, err);
}
