/* Names that programs import, and that are therefore taken for the names of packages. */
#pragma once

#include "policy/lookalike.h"

/* Whether the name is that of a module that comes with Python or Node, or the import name of a PyPI project
 * that is called otherwise. */
bool module_name_find(const struct dialect *, struct str name, struct imitation *out);
