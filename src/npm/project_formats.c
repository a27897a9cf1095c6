#include "npm/project_formats.h"

#include "npm/project_readers.h"

static bool names_package_json(struct str name)
{
    return str_is(name, "package.json");
}

const struct project_format npm_project_formats[] = {
    { "package.json", names_package_json, package_json_fits, package_json_read },
    { 0 },
};
