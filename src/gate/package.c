#include "gate/package.h"

#include "gate/rendering.h"

#include <stdlib.h>

struct sha256 subject_key(const struct subject *subject, struct str part)
{
    const struct str gap = STR("\n"); /* occurs in none of them */
    const struct str parts[] = {
        str_from(subject->ecosystem->id), gap, subject->upstream->url.text, gap, subject->name, gap, part,
    };
    return sha256_of_parts(parts, COUNT(parts));
}

struct package *package_new(const struct subject *subject, size_t memory_limit, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(memory_limit, err);
    struct package *package = arena ? ARENA_NEW(arena, struct package, 1, err) : NULL;
    struct str name;
    if (!package || !arena_copy(arena, subject->name, &name, err))
        return NULL;
    *package = (struct package){
        .owners = 1,
        .arena = TAKE(arena),
        .subject = { subject->ecosystem, subject->upstream, name },
        .key = subject_key(subject, STR_NONE),
        .listing.name = name,
        .renderings_mutex = PTHREAD_MUTEX_INITIALIZER,
        .files_mutex = PTHREAD_MUTEX_INITIALIZER,
        .verifying_mutex = PTHREAD_MUTEX_INITIALIZER,
        .examinations_mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    return package;
}

struct package *package_hold(struct package *package)
{
    refcount_hold(&package->owners);
    return package;
}

void package_release(struct package *package)
{
    if (!package || !refcount_drop(&package->owners))
        return;
    for (size_t i = 0; i < RENDERINGS_MAX; i++)
        rendering_release(package->renderings[i]);
    for (size_t i = 0; package->verified && i < EDITION_COUNT * package->listing.files.count; i++)
        free(package->verified[i]);
    free(package->verified);
    arena_free(package->arena);
}

struct file_key package_file_key(const struct package *package, const struct listed_file *file)
{
    return (struct file_key){ package->subject.upstream->url.text, package->subject.name, file->name };
}

void package_describe(const struct package *package, struct package_facts *facts)
{
    facts->listing = &package->listing;
    facts->first_published = package->first_published;
    facts->first_seen = package->first_seen;
    facts->unknown_age = package->subject.upstream->unknown_age;
    facts->is_own = package->subject.upstream->own_packages;
    facts->scope_used_ms = package->scope_used_ms;
    facts->missed_ms = package->missed_ms;
    facts->advisories = package->advisories;
    facts->exposures = package->exposures;
    facts->releases = package->releases;
    facts->examinations = package->examinations;
}
