#include "gate/warm_files.h"

static bool add_release(struct arena *arena, const struct listing *listing, const struct warm_target *target,
                        file_list *out, struct err *err)
{
    const struct ecosystem *ecosystem = target->ecosystem;
    const struct listed_file *model = NULL;
    for (size_t i = 0; !model && i < listing->files.count; i++)
        if (str_eq(listing->files.items[i].version, target->release.version))
            model = &listing->files.items[i];

    /* Other tools may spell a version in another way. */
    struct str range;
    file_list candidates = { 0 };
    if (!model && !(arena_printf(arena, &range, err, "%s" STR_FMT, ecosystem->dialect->exact_operator,
                                 STR_ARG(target->release.version)) &&
                    ecosystem->candidates(arena, listing, range, &candidates, err)))
        return false;
    model = candidates.count ? candidates.items[0] : model;
    for (size_t i = 0; model && i < listing->files.count; i++) {
        const struct listed_file *file = &listing->files.items[i];
        if (ecosystem->compare(model, file) == 0 && !LIST_PUSH(arena, out, file, err))
            return false;
    }
    return true;
}

typedef bool file_test(const struct listed_file *, const struct warm_target *);

/* False, with the list as it was, if none passes. */
static bool keep_any(file_list *files, file_test *passes, const struct warm_target *target)
{
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (passes(files->items[i], target))
            files->items[kept++] = files->items[i];
    files->count = kept ? kept : files->count;
    return kept;
}

static bool has_name(const struct listed_file *file, const struct warm_target *target)
{
    return str_eq(file->name, target->release.file);
}

static bool has_hash(const struct listed_file *file, const struct warm_target *target)
{
    const struct sbom_item *item = &target->release;
    struct hex_text listed = digest_hex(&file->digest);
    return file->digest.kind && (str_is(item->sha256, listed.text) || str_is(item->sha512, listed.text) ||
                                 str_is(item->original_sha256, listed.text));
}

static bool is_no_wheel(const struct listed_file *file, const struct warm_target *target)
{
    (void)target;
    return !str_ends(file->name, ".whl");
}

/* A glob is for the platform alone, or for "PYTHON-ABI-PLATFORM". */
static bool tag_fits(struct str glob, struct str runtime, struct str platform)
{
    struct buf tag = BUF_ON_STACK(KIB);
    buf_addf(&tag, STR_FMT "-" STR_FMT, STR_ARG(runtime), STR_ARG(platform));
    return str_glob(glob, platform) || str_glob(glob, buf_text(&tag));
}

/* A wheel's name ends in -PYTHON-ABI-PLATFORM.whl, and several platforms have dots between them. */
static bool is_wheel_for_platform(const struct listed_file *file, const struct warm_target *target)
{
    struct str stem = file->name, platforms, above, part;
    if (!str_eat_suffix(&stem, ".whl") || !str_cut_last(stem, '-', &stem, &platforms) ||
        !str_cut_last(stem, '-', &above, &part) || !str_cut_last(above, '-', &above, &part))
        return false;
    for (struct str platform; str_next(&platforms, '.', &platform);)
        for (size_t i = 0; i < target->platforms->count; i++)
            if (str_is(platform, "any") ||
                tag_fits(target->platforms->items[i], str_skip(stem, above.len + 1), platform))
                return true;
    return false;
}

bool warm_files_choose(struct arena *arena, const struct listing *listing, const struct warm_target *target,
                       file_list *out, struct err *err)
{
    const struct sbom_item *item = &target->release;
    if (!add_release(arena, listing, target, out, err))
        return false;
    bool found = true;
    if (item->file.len)
        found = keep_any(out, has_name, target);
    else if (item->sha256.len || item->sha512.len)
        keep_any(out, has_hash, target); /* failing that, the bytes of each must tell */
    else if (target->platforms->count)
        found = keep_any(out, is_wheel_for_platform, target) || keep_any(out, is_no_wheel, target);
    out->count = found ? out->count : 0;
    return true;
}
