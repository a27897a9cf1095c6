/* The Python simple repository API: PEP 503, 592, 658, 691, 700 and 714. */
#pragma once

#include "model/ecosystem.h"

#define PYPI_INDEX_ROOT "/pypi/simple/"
#define PYPI_FILES_ROOT "/pypi/files/"
#define PYPI_PROVENANCE_SUFFIX ".provenance"

extern const struct ecosystem ecosystem_pypi;

/* Each renders a project's page or, from a view without a listing, the root page. That one names no project:
 * the gate does not enumerate its upstreams. */
extern const struct form pypi_json_page, pypi_html_page, pypi_plain_html_page;
/* The legacy API's document of a project or, with a version as the selector, of one release. */
extern const struct form pypi_legacy_json;

/* Adds the normalised names on an upstream's root page, in JSON or HTML. */
MUST_CHECK bool pypi_read_root_page(struct arena *, struct str body, str_list *out, struct err *);
