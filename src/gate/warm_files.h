/* Which files of a listing a release in a lockfile or an SBOM stands for. */
#pragma once

#include "gate/warm_release.h"

/* It finds none if the listing lacks the release or the file. */
MUST_CHECK bool warm_files_choose(struct arena *, const struct listing *, const struct warm_target *,
                                  file_list *out, struct err *);
