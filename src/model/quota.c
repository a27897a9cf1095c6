#include "model/quota.h"

#include "base/conf_keys.h"
#include "base/emit.h"
#include "base/scan.h"
#include "base/units.h"

#define UNSET (-1)
#define LIMIT_MAX ((int64_t)1 << 53) /* which every JSON reader holds exactly */

const char *quota_name(enum quota quota)
{
    static const char *const names[QUOTA_COUNT] = {
        [QUOTA_REQUESTS] = "requests",
        [QUOTA_DOWNLOADS] = "downloads",
        [QUOTA_BYTES] = "bytes",
        [QUOTA_FETCHED_BYTES] = "fetched_bytes",
        [QUOTA_CONNECTIONS] = "connections",
        [QUOTA_UNKNOWN_NAMES] = "unknown_names",
    };
    return names[quota];
}

bool quota_is_size(enum quota quota)
{
    return quota == QUOTA_BYTES || quota == QUOTA_FETCHED_BYTES;
}

static int64_t own_limit(struct str own, enum quota quota, int64_t otherwise)
{
    int64_t limit;
    return scan_int(scan_get(own, quota_name(quota)), &limit) ? limit : otherwise;
}

struct quotas quotas_in_force(struct quotas defaults, struct str own)
{
    for (enum quota quota = 0; quota < QUOTA_COUNT; quota++)
        defaults.limits[quota] = own_limit(own, quota, defaults.limits[quota]);
    return defaults;
}

static bool find_quota(struct str name, enum quota *out, struct err *err)
{
    struct buf known = BUF_ON_STACK(128);
    for (*out = 0; *out < QUOTA_COUNT; ++*out) {
        if (conf_is_keyword(name, quota_name(*out)))
            return true;
        buf_addf(&known, "%s%s", *out ? ", " : "", quota_name(*out));
    }
    return err_set(err, ERR_INVALID, "a quota is NAME=LIMIT, and its name one of %s", known.ptr);
}

static bool read_limit(enum quota quota, struct str text, int64_t *out, struct err *err)
{
    *out = UNSET;
    if (conf_is_keyword(text, "default"))
        return true;
    bool is_size = quota_is_size(quota);
    return ((is_size ? size_parse(text, out, err) : str_to_int(text, out)) && *out <= LIMIT_MAX) ||
           err_set(err, ERR_INVALID, "the quota %s takes %s below 2^53, or \"default\"", quota_name(quota),
                   is_size ? "a size such as 20GiB," : "a whole number");
}

bool quotas_amend(struct arena *arena, struct str assignment, struct str *own, struct err *err)
{
    struct str name = STR_NONE, text = STR_NONE;
    enum quota amended;
    int64_t wanted;
    str_cut(assignment, '=', &name, &text);
    if (!find_quota(str_trim(name), &amended, err) || !read_limit(amended, str_trim(text), &wanted, err))
        return false;

    struct buf json = buf_start(arena, KIB);
    emit_object(&json, NULL);
    for (enum quota quota = 0; quota < QUOTA_COUNT; quota++) {
        int64_t limit = quota == amended ? wanted : own_limit(*own, quota, UNSET);
        if (limit != UNSET)
            emit_int(&json, quota_name(quota), limit);
    }
    emit_object_end(&json);
    if (!buf_finish(&json, own, err))
        return false;
    *own = str_is(*own, "{}") ? STR_NONE : *own;
    return true;
}
