/* Python's environment markers (PEP 508): `python_version < "3.11" and extra == "socks"`. */
#pragma once

#include "base/buf.h"

#define MARKER_DEPTH_MAX 200 /* of parentheses, as in pip */

struct marker;

enum truth {
    TRUTH_NO,
    TRUTH_MAYBE,
    TRUTH_YES,
};

/* The marker borrows from the text. */
MUST_CHECK const struct marker *marker_parse(struct arena *, struct str text, struct err *);

struct marker_binding {
    struct str variable, value; /* the value of `extra` is normalised */
};

/* As pip evaluates it. A comparison is unknown if its variable has no binding, or if it is undefined. */
enum truth marker_evaluate(const struct marker *, const struct marker_binding[], size_t count);

/* Whether it holds for a package that is installed with these normalised extras, on a machine of which
 * nothing is known, by any installer. A null marker always holds. */
enum truth marker_holds_with(const struct marker *, const str_list *extras);

/* Whether it holds, without extras, on what most sandboxes are: CPython on Linux. A null marker does not. */
bool marker_usually_holds(const struct marker *);

/* The normal form. */
void buf_add_marker(struct buf *, const struct marker *);
