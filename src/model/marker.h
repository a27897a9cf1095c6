/* Python's environment markers (PEP 508): `python_version < "3.11" and extra == "socks"`. */
#pragma once

#include "base/buf.h"

struct marker;

enum truth {
    TRUTH_NO,
    TRUTH_MAYBE,
    TRUTH_YES,
};

/* Whether it holds for a package that is installed with these normalised extras, on a machine of which
 * nothing is known. A null marker always holds. */
enum truth marker_holds_with(const struct marker *, const str_list *extras);

/* The normal form. */
void buf_add_marker(struct buf *, const struct marker *);
