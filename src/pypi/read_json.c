/* Upstream pages in JSON: the index (PEP 691) and the legacy API. */
#include "base/scan.h"
#include "pypi/project.h"

/* Says in `broken` whether a hash that we know could not be read. */
static bool read_hashes(struct arena *arena, struct str hashes, struct digest *best, bool *broken,
                        struct err *err)
{
    struct scan_member member;
    for (struct scan scan = scan_object(hashes); scan_member(&scan, &member);) {
        struct str hex;
        if (!scan_text(arena, member.value, &hex, err))
            return false;
        *broken |= !project_offer_digest(best, member.name, hex);
    }
    return true;
}

static bool read_file(struct arena *arena, struct str object, struct listing *listing, struct err *err)
{
    struct pypi_link link = { .size = SIZE_UNKNOWN };
    struct str hashes, size, yanked, sidecar, old_sidecar;
    const struct scan_field fields[] = {
        { "filename", &link.file_name },
        { "url", &link.url },
        { "upload-time", &link.upload_time },
        { "requires-python", &link.requires_python },
        { "provenance", &link.provenance },
        { "hashes", &hashes },
        { "size", &size },
        { "yanked", &yanked },
        { "core-metadata", &sidecar },
        { "dist-info-metadata", &old_sidecar },
    };
    scan_fields(object, fields, COUNT(fields));
    sidecar = sidecar.len ? sidecar : old_sidecar;
    link.has_sidecar = scan_is_object(sidecar) || str_is(sidecar, "true");
    link.yanked = scan_is_string(yanked) || str_is(yanked, "true");
    if (!scan_int(size, &link.size))
        link.size = SIZE_UNKNOWN;

    bool sidecar_hash_broken = false; /* then it is served without one */
    if (!scan_text(arena, link.file_name, &link.file_name, err) ||
        !scan_text(arena, link.url, &link.url, err) ||
        !scan_text(arena, link.upload_time, &link.upload_time, err) ||
        !scan_text(arena, link.requires_python, &link.requires_python, err) ||
        !scan_text(arena, link.provenance, &link.provenance, err) ||
        !scan_text(arena, yanked, &link.yank_reason, err) ||
        !read_hashes(arena, hashes, &link.digest, &link.promises_hash, err) ||
        !read_hashes(arena, sidecar, &link.sidecar_digest, &sidecar_hash_broken, err))
        return false;

    /* Some indexes put the hash where HTML has it. */
    struct str fragment, algorithm, hex;
    if (str_cut(link.url, '#', &link.url, &fragment) && str_cut(fragment, '=', &algorithm, &hex))
        link.promises_hash |= !project_offer_digest(&link.digest, algorithm, hex);
    return project_add_link(arena, listing, &link, err);
}

bool project_read_json(struct arena *arena, struct str body, struct listing *listing, struct err *err)
{
    struct str root, meta, files, version, file;
    if (!scan_document(body, &root, err))
        return false;
    const struct scan_field fields[] = { { "meta", &meta }, { "files", &files } };
    scan_fields(root, fields, COUNT(fields));
    if (!scan_is_array(files))
        return err_set(err, ERR_INVALID, "it is not a project page");
    if (!scan_text(arena, scan_get(meta, "api-version"), &version, err) ||
        !project_check_api_version(version, err))
        return false;
    for (struct scan scan = scan_array(files); scan_item(&scan, &file);)
        if (!read_file(arena, file, listing, err))
            return false;
    return true;
}

static bool read_legacy_file(struct arena *arena, struct str object, struct listing *listing, struct err *err)
{
    struct str name, precise_time, time, digests, size, sha256;
    const struct scan_field fields[] = {
        { "filename", &name },    { "upload_time_iso_8601", &precise_time },
        { "upload_time", &time }, { "digests", &digests },
        { "size", &size },
    };
    scan_fields(object, fields, COUNT(fields));
    if (!scan_text(arena, name, &name, err) ||
        !scan_text(arena, scan_is_string(precise_time) ? precise_time : time, &time, err) ||
        !scan_text(arena, scan_get(digests, "sha256"), &sha256, err))
        return false;

    struct listed_file *file = listing_find(listing, name);
    if (!file || file->date.source != DATE_UNKNOWN)
        return true;
    /* The date of other bytes under the same name says nothing about these. */
    if (sha256.len && file->digest.kind == DIGEST_SHA256 &&
        !str_is_nocase(sha256, digest_hex(&file->digest).text))
        return true;
    file->date = date_published(time);
    if (file->size == SIZE_UNKNOWN && !scan_int(size, &file->size))
        file->size = SIZE_UNKNOWN;
    return true;
}

bool project_read_legacy(struct arena *arena, struct str body, struct listing *listing, struct err *err)
{
    struct str root, file;
    if (!scan_document(body, &root, err))
        return false;
    struct scan_member release;
    for (struct scan releases = scan_object(scan_get(root, "releases")); scan_member(&releases, &release);)
        for (struct scan files = scan_array(release.value); scan_item(&files, &file);)
            if (!read_legacy_file(arena, file, listing, err))
                return false;
    return true;
}
