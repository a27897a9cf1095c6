#include "audit/sbom_diff.h"

#include "base/map.h"
#include "model/pep440.h"
#include "model/semver.h"

#include <stdlib.h>

struct items {
    const struct sbom_item *first;
    size_t count;
};

typedef int item_order(const struct sbom_item *, const struct sbom_item *);

struct comparison {
    struct arena *arena;
    difference_list *differences;
    struct err *err;
};

static int by_name(const struct sbom_item *a, const struct sbom_item *b)
{
    int order = str_compare(a->type, b->type);
    return order ? order : str_compare(a->name, b->name);
}

static bool is_not_digit(char c)
{
    return !ascii_is_digit(c);
}

/* Numbers by their value, which suits any other ecosystem well enough for pairing. */
static int compare_naturally(struct str a, struct str b)
{
    int order = 0;
    for (struct str left = a, right = b; !order && (left.len || right.len);) {
        order =
            str_compare_digits(str_eat_while(&left, ascii_is_digit), str_eat_while(&right, ascii_is_digit));
        if (!order)
            order = str_compare(str_eat_while(&left, is_not_digit), str_eat_while(&right, is_not_digit));
    }
    return order ? order : str_compare(a, b);
}

/* In both ecosystems, what cannot be read comes first. Builds of one version are told apart. */
static int compare_npm(struct str a, struct str b)
{
    struct semver left, right;
    bool has_left = semver_parse(a, false, &left), has_right = semver_parse(b, false, &right);
    int order = has_left && has_right ? semver_compare(&left, &right) : ORDER(has_left, has_right);
    return order ? order : compare_naturally(a, b);
}

static int compare_pypi(struct str a, struct str b)
{
    struct pep440 left, right;
    bool has_left = pep440_parse(a, &left), has_right = pep440_parse(b, &right);
    if (has_left != has_right)
        return ORDER(has_left, has_right);
    return has_left ? pep440_compare(&left, &right) : compare_naturally(a, b);
}

static int by_version(const struct sbom_item *a, const struct sbom_item *b)
{
    return str_is(a->type, "npm")    ? compare_npm(a->version, b->version)
           : str_is(a->type, "pypi") ? compare_pypi(a->version, b->version)
                                     : compare_naturally(a->version, b->version);
}

static int by_all(const void *a, const void *b)
{
    const struct sbom_item *left = a, *right = b;
    int order = by_name(left, right);
    order = order ? order : by_version(left, right);
    order = order ? order : str_compare(left->sha256, right->sha256);
    return order ? order : str_compare(left->sha512, right->sha512);
}

static struct items take_equal(struct items *rest, const struct sbom_item *model, item_order *order)
{
    struct items taken = { rest->first, 0 };
    for (; rest->count && order(rest->first, model) == 0; rest->first++, rest->count--)
        taken.count++;
    return taken;
}

/* Takes the lowest run off both sides, of which one may not have it. */
static bool take_lowest(struct items rest[2], item_order *order, struct items out[2])
{
    if (!rest[0].count && !rest[1].count)
        return false;
    bool is_on_left = !rest[1].count || (rest[0].count && order(rest[0].first, rest[1].first) <= 0);
    const struct sbom_item *lowest = rest[is_on_left ? 0 : 1].first;
    out[0] = take_equal(&rest[0], lowest, order);
    out[1] = take_equal(&rest[1], lowest, order);
    return true;
}

static bool note(const struct comparison *comparison, enum difference_kind kind, const struct sbom_item *from,
                 const struct sbom_item *to)
{
    return LIST_PUSH(comparison->arena, comparison->differences, ((struct difference){ kind, from, to }),
                     comparison->err);
}

static struct str hash_of(const struct sbom_item *item, bool is_long)
{
    return is_long ? item->sha512 : item->sha256;
}

static bool all_have_hash(const struct items sides[2], bool is_long)
{
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            if (!hash_of(&sides[side].first[i], is_long).len)
                return false;
    return true;
}

/* The first of `files` whose hash none of `others` has, or null. */
static bool find_own(const struct comparison *comparison, struct items files, struct items others,
                     bool is_long, const struct sbom_item **out)
{
    struct map hashes = { .arena = comparison->arena };
    for (size_t i = 0; i < others.count; i++)
        if (!map_put(&hashes, hash_of(&others.first[i], is_long), &hashes, comparison->err))
            return false;
    *out = NULL;
    for (size_t i = 0; !*out && i < files.count; i++)
        if (!map_get(&hashes, hash_of(&files.first[i], is_long)))
            *out = &files.first[i];
    return true;
}

static bool compare_files(const struct comparison *comparison, const struct items files[2])
{
    bool is_long = !all_have_hash(files, false);
    const struct sbom_item *from, *to;
    if (is_long && !all_have_hash(files, true))
        return true;
    return find_own(comparison, files[0], files[1], is_long, &from) &&
           find_own(comparison, files[1], files[0], is_long, &to) &&
           (!(from || to) ||
            note(comparison, DIFFERENCE_BYTES, from ? from : files[0].first, to ? to : files[1].first));
}

static bool compare_versions(const struct comparison *comparison, struct items rest[2])
{
    LIST(const struct sbom_item *) own[2] = { { 0 } };
    for (struct items files[2]; take_lowest(rest, by_version, files);) {
        size_t side = files[0].count ? 0 : 1;
        if (!(files[0].count && files[1].count
                  ? compare_files(comparison, files)
                  : LIST_PUSH(comparison->arena, &own[side], files[side].first, comparison->err)))
            return false;
    }
    for (size_t i = 0; i < MAX(own[0].count, own[1].count); i++) {
        const struct sbom_item *from = i < own[0].count ? own[0].items[i] : NULL,
                               *to = i < own[1].count ? own[1].items[i] : NULL;
        if (!note(comparison,
                  !from ? DIFFERENCE_ADDED
                  : !to ? DIFFERENCE_REMOVED
                        : DIFFERENCE_VERSION,
                  from, to))
            return false;
    }
    return true;
}

static struct items sorted(sbom_item_list *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_all);
    return (struct items){ list->items, list->count };
}

bool sbom_compare(struct arena *arena, sbom_item_list *from, sbom_item_list *to, difference_list *out,
                  struct err *err)
{
    const struct comparison comparison = { arena, out, err };
    *out = (difference_list){ 0 };
    for (struct items rest[2] = { sorted(from), sorted(to) }, named[2]; take_lowest(rest, by_name, named);)
        if (!compare_versions(&comparison, named))
            return false;
    return true;
}
