#include "model/marker.h"

static bool holds_on(const struct marker *marker, struct str python, struct str python_in_full,
                     struct str machine)
{
    const struct marker_binding bindings[] = {
        { STR("os_name"), STR("posix") },
        { STR("sys_platform"), STR("linux") },
        { STR("platform_system"), STR("Linux") },
        { STR("platform_machine"), machine },
        { STR("implementation_name"), STR("cpython") },
        { STR("platform_python_implementation"), STR("CPython") },
        { STR("python_version"), python },
        { STR("python_full_version"), python_in_full },
        { STR("extra"), STR("") },
    };
    return marker_evaluate(marker, bindings, COUNT(bindings)) == TRUTH_YES;
}

bool marker_usually_holds(const struct marker *marker)
{
    return marker && holds_on(marker, STR("3.10"), STR("3.10.12"), STR("x86_64")) &&
           holds_on(marker, STR("3.14"), STR("3.14.0"), STR("aarch64"));
}
