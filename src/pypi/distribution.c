#include "pypi/distribution.h"

#include "archive/inspector.h"
#include "archive/repack.h"
#include "base/text.h"
#include "model/names.h"
#include "pypi/metadata.h"
#include "pypi/needs.h"
#include "pypi/project.h"

#define CLAIM_MAX ((size_t)PACKAGE_NAME_MAX)

typedef bool claim_check(const struct specimen *, struct str claim);

static bool is_its_name(const struct specimen *specimen, struct str claim)
{
    struct buf normal = BUF_ON_STACK(CLAIM_MAX);
    buf_add_pypi_name(&normal, str_head(claim, CLAIM_MAX));
    return claim.len <= CLAIM_MAX && str_eq(buf_text(&normal), specimen->name);
}

static bool is_its_version(const struct specimen *specimen, struct str claim)
{
    struct pep440 version;
    return pep440_parse_escaped(claim, &version) &&
           pep440_compare(&version, &pypi_file_of(specimen->file)->version) == 0;
}

/* A field may come several times, and readers need not take the same one. Gives a wrong one if there is. */
static bool compare_field(struct arena *arena, const struct specimen *specimen, struct str headers,
                          const char *field, claim_check *is_right, struct str *own, bool *differs,
                          struct err *err)
{
    str_list claims;
    if (!metadata_values(arena, headers, field, &claims, err))
        return false;
    for (size_t i = 0; i < claims.count && !*differs; i++) {
        *own = utf8_head(claims.items[i], CLAIM_MAX);
        *differs = !is_right(specimen, claims.items[i]);
    }
    return true;
}

static bool compare_identity(struct arena *arena, const struct specimen *specimen, struct str headers,
                             struct inspection *found, struct err *err)
{
    struct str name = STR_NONE, version = STR_NONE;
    bool other_name = false, other_version = false;
    if (!compare_field(arena, specimen, headers, "Name", is_its_name, &name, &other_name, err) ||
        !compare_field(arena, specimen, headers, "Version", is_its_version, &version, &other_version, err))
        return false;
    found->own_name = other_name || other_version ? name : STR_NONE;
    found->own_version = other_name || other_version ? version : STR_NONE;
    return (!other_name || LIST_PUSH(arena, &found->differences, STR("name"), err)) &&
           (!other_version || LIST_PUSH(arena, &found->differences, STR("version"), err));
}

/* No need is read twice, however it is spelled, so two sets are equal if neither is smaller than their union.
 */
static bool needs_are_equal(struct arena *arena, struct str a, struct str b, bool *equal, struct err *err)
{
    struct str joined;
    struct needs of_a, of_b, of_both;
    *equal = str_eq(a, b);
    if (*equal)
        return true;
    if (!arena_printf(arena, &joined, err, STR_FMT STR_FMT, STR_ARG(a), STR_ARG(b)) ||
        !pypi_read_needs(arena, a, false, &of_a, err) || !pypi_read_needs(arena, b, false, &of_b, err) ||
        !pypi_read_needs(arena, joined, false, &of_both, err))
        return err->kind == ERR_TOO_BIG;
    *equal = of_a.list.count == of_both.list.count && of_b.list.count == of_both.list.count;
    return true;
}

static bool compare_needs(struct arena *arena, struct str sidecar, struct str headers,
                          struct inspection *found, struct err *err)
{
    struct str listed;
    bool equal;
    if (!metadata_essentials(arena, sidecar, &listed, err) ||
        !needs_are_equal(arena, listed, headers, &equal, err))
        return false;
    found->own_needs = equal ? STR_NONE : headers;
    return equal || LIST_PUSH(arena, &found->differences, STR("dependencies"), err);
}

bool pypi_inspect(struct arena *arena, const struct specimen *specimen, struct script_reader reader,
                  struct inspection *out, struct err *err)
{
    bool is_wheel = pypi_file_of(specimen->file)->is_wheel;
    const struct child_task *task = is_wheel ? &pypi_inspect_wheel_task : &pypi_inspect_sdist_task;
    struct inspection found;
    if (!confined_inspect(arena, task, specimen->fd, STR(""), reader, &found, err))
        return false;
    struct str headers = found.own_needs;
    found.own_needs = STR_NONE;
    found.differences = (str_list){ 0 };
    if (!compare_identity(arena, specimen, headers, &found, err))
        return false;
    if (is_wheel && specimen->summary.len && !found.defect.len &&
        !compare_needs(arena, specimen->summary, headers, &found, err))
        return false;
    *out = found;
    return true;
}

bool pypi_strip(int fd, int out_fd, int64_t limit, struct err *err)
{
    return confined_repack(&pypi_strip_task, fd, out_fd, limit, err);
}
