#include "pypi/project.h"

#include "base/clock.h"
#include "base/url.h"

#define SAME_UPLOAD_MS (6 * HOUR_MS)
#define SDISTS_PER_RELEASE_MAX 8

static bool describe_sidecar(struct arena *arena, const struct pypi_link *link, bool is_wheel,
                             struct sidecar *out, struct err *err)
{
    out->source = link->has_sidecar ? SIDECAR_UPSTREAM : is_wheel ? SIDECAR_IN_FILE : SIDECAR_NONE;
    out->is_summary = is_wheel;
    if (!link->has_sidecar || !link->sidecar_digest.kind)
        return true;
    struct digest *digest = ARENA_NEW(arena, struct digest, 1, err);
    if (digest)
        *digest = link->sidecar_digest;
    out->digest = digest;
    return digest;
}

static bool suits_usual_platform(struct str wheel_name)
{
    struct str platform = str_after_last(wheel_name, '-');
    return str_is(platform, "any.whl") ||
           (str_contains(platform, "linux") && str_contains(platform, "x86_64"));
}

bool project_add_link(struct arena *arena, struct listing *listing, const struct pypi_link *link,
                      struct err *err)
{
    struct dist_file dist;
    if (!link->url.len || link->url.len > URL_MAX || (link->promises_hash && !link->digest.kind) ||
        !dist_file_identify(link->file_name, listing->name, &dist)) {
        listing->skipped++;
        return true;
    }
    struct pypi_file *detail = ARENA_NEW(arena, struct pypi_file, 1, err);
    if (!detail)
        return false;
    *detail = (struct pypi_file){
        .version = dist.version,
        .is_wheel = dist.kind == DIST_WHEEL,
        .requires_python = link->requires_python,
        .yanked = link->yanked,
        .yank_reason = link->yank_reason,
    };
    struct listed_file file = {
        .name = link->file_name,
        .link = link->url,
        .digest = link->digest,
        .size = link->size,
        .date = date_published(link->upload_time),
        .routes = detail->is_wheel ? 0 : ROUTE_BIT(ROUTE_BUILD),
        .spares_build = detail->is_wheel && suits_usual_platform(link->file_name),
        .is_prerelease = pep440_is_prerelease(&dist.version),
        .attestations = link->provenance.len <= URL_MAX ? link->provenance : STR_NONE,
        .detail = detail,
    };
    struct buf version = BUF_ON_STACK(2 * DIST_FILE_NAME_MAX);
    buf_add_pep440(&version, &dist.version);
    return buf_finish(&version, &file.version, err) && arena_copy(arena, file.version, &file.version, err) &&
           describe_sidecar(arena, link, detail->is_wheel, &file.sidecar, err) &&
           listing_add(arena, listing, &file, err);
}

bool project_offer_digest(struct digest *best, struct str algorithm, struct str hex)
{
    enum digest_kind kind = digest_kind_named(algorithm);
    /* Lockfiles record SHA-256, so it beats the longer hashes. */
    if (!kind || best->kind == DIGEST_SHA256 || (kind != DIGEST_SHA256 && kind <= best->kind))
        return true;
    return digest_from_hex(kind, hex, best);
}

bool project_check_api_version(struct str version, struct err *err)
{
    return !version.len || str_is(str_before(version, '.'), "1") ||
           err_set(err, ERR_INVALID, "it is in a later version of the index format than 1");
}

struct release_sdists {
    size_t count;
    struct listed_file *files[SDISTS_PER_RELEASE_MAX];
};

static bool group_sdists(struct arena *arena, struct listing *listing, struct map *by_version,
                         struct err *err)
{
    for (size_t i = 0; i < listing->files.count; i++) {
        struct listed_file *file = &listing->files.items[i];
        if (pypi_file_of(file)->is_wheel || file->date.source != DATE_PUBLISHED)
            continue;
        struct release_sdists *sdists = map_get(by_version, file->version);
        if (!sdists && (!(sdists = ARENA_NEW(arena, struct release_sdists, 1, err)) ||
                        !map_put(by_version, file->version, sdists, err)))
            return false;
        if (sdists->count < SDISTS_PER_RELEASE_MAX)
            sdists->files[sdists->count++] = file;
    }
    return true;
}

bool project_align_sdists(struct arena *arena, struct listing *listing, struct err *err)
{
    struct map by_version = { .arena = arena };
    if (!group_sdists(arena, listing, &by_version, err))
        return false;
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listed_file *wheel = &listing->files.items[i];
        if (!pypi_file_of(wheel)->is_wheel || wheel->date.source != DATE_PUBLISHED)
            continue;
        const struct release_sdists *sdists = map_get(&by_version, wheel->version);
        for (size_t n = 0; sdists && n < sdists->count; n++)
            if (wheel->date.ms - sdists->files[n]->date.ms <= SAME_UPLOAD_MS)
                sdists->files[n]->age_from_ms = MAX(sdists->files[n]->age_from_ms, wheel->date.ms);
    }
    return true;
}
