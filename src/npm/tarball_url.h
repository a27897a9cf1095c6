/* Whether a lockfile's URL is that of the release which the lockfile says it is. */
#pragma once

#include "base/str.h"

/* The host and port of an http or https URL, and its path. False for any other text, and for a URL that has
 * a query or that parsers would split differently. */
bool tarball_url_split(struct str url, struct str *host, struct str *path);

/* Whether a registry, under whatever prefix, keeps that release there and no other. */
bool tarball_path_is_of(struct str path, struct str name, struct str version);
