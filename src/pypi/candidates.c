#include "pypi/candidates.h"

#include "model/pep440_specifier.h"
#include "pypi/project.h"

/* Which file speaks for its release: the one that an installer on x86-64 Linux would take. */
static int likelihood(const struct listed_file *file)
{
    struct str platform = str_after_last(file->name, '-');
    if (!pypi_file_of(file)->is_wheel)
        return 1;
    if (file->spares_build)
        return str_is(platform, "any.whl") ? 3 : 4;
    return str_contains(platform, "linux") ? 2 : 0;
}

/* Of equals the smallest, since a mirror without sidecars has us download it. */
static int by_preference(const struct listed_file *a, const struct listed_file *b, const void *context)
{
    (void)context;
    int order = pypi_compare(b, a);
    if (!order)
        order = str_compare(a->version, b->version);
    if (!order)
        order = likelihood(b) - likelihood(a);
    return order ? order : ORDER(a->size, b->size);
}

static bool is_not_yanked(const struct listed_file *file)
{
    return !pypi_file_of(file)->yanked;
}

static bool is_final(const struct listed_file *file)
{
    return !pep440_is_prerelease(&pypi_file_of(file)->version);
}

/* Keeps the files that pass, unless none does. */
static void prefer(file_list *files, bool (*test)(const struct listed_file *))
{
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (test(files->items[i]))
            files->items[kept++] = files->items[i];
    if (kept)
        files->count = kept;
}

bool pypi_candidates(struct arena *arena, const struct listing *listing, struct str range, file_list *out,
                     struct err *err)
{
    struct pep440_specifiers specifiers;
    *out = (file_list){ 0 };
    if (!pep440_specifiers_parse(arena, range, &specifiers, err))
        return err->kind == ERR_INVALID;
    bool in_range = false;
    for (size_t i = 0; i < listing->files.count; i++) {
        const struct listed_file *file = &listing->files.items[i];
        if (!i || !str_eq(file->version, file[-1].version))
            in_range = pep440_specifiers_contain(&specifiers, file->version, PEP440_PRERELEASES_ALLOW);
        if (in_range && !LIST_PUSH(arena, out, file, err))
            return false;
    }
    prefer(out, is_not_yanked);
    if (!pep440_specifiers_name_prerelease(&specifiers))
        prefer(out, is_final);
    files_sort(out, by_preference, NULL);
    return true;
}

int pypi_pythons_left_out(const struct listed_file *file)
{
    static const char *const pythons[] = { "3.9.99", "3.10.99", "3.11.99", "3.12.99", "3.13.99", "3.14.99" };
    struct err unreadable; /* then pip ignores it */
    struct pep440_specifiers required;
    AUTO(arena_free) struct arena *scratch = arena_new(MIB, &unreadable);
    if (!scratch ||
        !pep440_specifiers_parse(scratch, pypi_file_of(file)->requires_python, &required, &unreadable))
        return 0;
    size_t count = 0;
    while (count < COUNT(pythons) &&
           !pep440_specifiers_contain(&required, str_from(pythons[count]), PEP440_PRERELEASES_ALLOW))
        count++;
    return (int)count;
}
