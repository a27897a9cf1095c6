#include "gate/package.h"

#include "gate/rendering.h"
#include "model/purl.h"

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
    for (size_t i = 0; package->verified && i < package->listing.files.count; i++)
        free(package->verified[i]);
    free(package->verified);
    arena_free(package->arena);
}

struct file_key package_file_key(const struct package *package, const struct listed_file *file)
{
    return (struct file_key){ package->subject.upstream->url.text, package->subject.name, file->name };
}

struct facts package_facts(const struct package *package, const struct listed_file *file)
{
    if (!file)
        return (struct facts){ .listed = false };
    return (struct facts){
        .listed = true,
        .date = { file->date.source, MAX(file->date.ms, file->age_from_ms) },
        .first_published = package->first_published,
        .first_seen = package->first_seen,
        .unknown_age = package->subject.upstream->unknown_age,
    };
}

void package_explain(struct buf *text, const struct package *package, struct str version,
                     struct str file_name, const struct facts *facts, const struct profile *profile,
                     const struct verdict *verdict)
{
    const struct subject *subject = &package->subject;
    buf_adds(text, "Sandgate refused ");
    if (file_name.len)
        buf_addf(text, STR_FMT " of ", STR_ARG(file_name));
    buf_add(text, subject->name);
    if (version.len)
        buf_addf(text, "%s" STR_FMT, subject->ecosystem->version_marker, STR_ARG(version));
    buf_addf(text, " (%s): ", rule_id(rules_leading(verdict->refused)));
    policy_explain(text, facts, profile, verdict);
    buf_addc(text, '.');
}

bool package_purl(struct arena *arena, const struct package *package, struct str version, struct str *out,
                  struct err *err)
{
    struct buf purl = buf_start(arena, PURL_TEXT_MAX);
    buf_add_purl(&purl, package->subject.ecosystem->id, package->subject.name, version);
    return buf_finish(&purl, out, err);
}
