#include "npm/project_formats.h"

#include "npm/project_readers.h"

static bool names_package_json(struct str name)
{
    return str_is(name, "package.json");
}

static bool names_package_lock(struct str name)
{
    return str_ends(name, "package-lock.json") || str_is(name, "npm-shrinkwrap.json");
}

static bool names_pnpm_lock(struct str name)
{
    return str_glob(STR("pnpm-lock*.yaml"), name);
}

static bool names_yarn_lock(struct str name)
{
    return str_is(name, "yarn.lock");
}

static bool yarn_lock_fits(struct str text)
{
    return yarn_berry_fits(text) || yarn_classic_fits(text);
}

static bool yarn_lock_read(struct arena *arena, const struct project_source *source, struct project_file *out,
                           struct err *err)
{
    return (yarn_berry_fits(source->text) ? yarn_berry_read : yarn_classic_read)(arena, source, out, err);
}

/* The text of a package-lock.json may fit package.json as well, so it comes first. */
const struct project_format npm_project_formats[] = {
    { "package-lock.json", names_package_lock, package_lock_fits, package_lock_read },
    { "package.json", names_package_json, package_json_fits, package_json_read },
    { "pnpm-lock.yaml", names_pnpm_lock, pnpm_lock_fits, pnpm_lock_read },
    { "yarn.lock", names_yarn_lock, yarn_lock_fits, yarn_lock_read },
    { 0 },
};
