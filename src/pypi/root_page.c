/* An upstream's list of projects. */
#include "base/scan.h"
#include "model/names.h"
#include "pypi/html.h"
#include "pypi/pypi.h"

static bool add_name(struct arena *arena, struct str name, str_list *out, struct err *err)
{
    return pypi_name_normalize(arena, name, &name, err) ? LIST_PUSH(arena, out, name, err)
                                                        : err->kind == ERR_INVALID;
}

bool pypi_read_root_page(struct arena *arena, struct str body, str_list *out, struct err *err)
{
    struct str root, item, name;
    if (scan_document(body, &root, err)) {
        for (struct scan scan = scan_array(scan_get(root, "projects")); scan_item(&scan, &item);)
            if (!scan_text(arena, scan_get(item, "name"), &name, err) || !add_name(arena, name, out, err))
                return false;
        return true;
    }
    for (struct html_tag tag; html_next_tag(&body, &tag);) {
        if (!str_is_nocase(tag.name, "a") || !html_attribute(&tag, "href", &name))
            continue;
        str_eat_suffix(&name, "/");
        if (!add_name(arena, str_after_last(name, '/'), out, err))
            return false;
    }
    return true;
}
