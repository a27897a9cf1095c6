/* Where a dist-tag points once refused versions are taken out. Null: the tag is dropped. */
#pragma once

#include "npm/packument.h"

/* The highest stable version below a refused `latest`, one that is not deprecated if possible. */
const struct listed_file *tag_latest(const struct view *);
/* The highest version below a refused target, in its line: the same major and the same prerelease word. */
const struct listed_file *tag_other(const struct view *, const struct npm_tag *);

/* Any tag but `latest`; null if there is none of that name. */
const struct npm_tag *tag_named(const struct listing *, struct str name);
/* The tag's target, then what would stand in for it, best first. A null tag is `latest`. */
MUST_CHECK bool tag_candidates(struct arena *, const struct listing *, const struct npm_tag *, file_list *out,
                               struct err *);
