/* The paths and URLs that a Python project names in place of a registry's release. They come in any scheme,
 * and some are no URL until a variable is filled in, so base/url.h cannot read them. */
#pragma once

#include "base/arena.h"
#include "model/need.h"

bool location_has_scheme(struct str);
bool location_is_web(struct str);
/* Whether pip takes this for a location, and not for a project's name. */
bool location_is_one(struct str);
/* FROM_FOLDER only for what is surely a folder on this machine, and otherwise FROM_URL. */
enum need_source location_source(struct str);

/* The last segment of its path, still encoded. */
struct str location_file_name(struct str);
/* Without the user, the password and the query, any of which may be a secret. */
MUST_CHECK bool location_redact(struct arena *, struct str, struct str *out, struct err *);
/* Also without a URL's path, where private indexes keep their tokens. */
MUST_CHECK bool location_origin(struct arena *, struct str, struct str *out, struct err *);
