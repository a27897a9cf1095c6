/* What stands after a package's name in a manifest or on a command line: "^1.2", "npm:ms@2", "user/repo". */
#pragma once

#include "model/need.h"

enum npm_spec_type {
    NPM_SPEC_VERSION,
    NPM_SPEC_RANGE,
    NPM_SPEC_TAG,
    NPM_SPEC_GIT,
    NPM_SPEC_REMOTE, /* an archive at an http or https URL */
    NPM_SPEC_FILE,   /* an archive on disk */
    NPM_SPEC_DIRECTORY,
};

struct npm_spec {
    enum npm_spec_type type;
    bool is_alias;         /* the rest describes what it stands for */
    struct str name, text; /* borrowed; the text is trimmed, and empty for any version */
};

/* Splits "name@spec" as npm install does. Either may come out empty: "ms" has no spec, "./ms" no name. */
void npm_spec_split(struct str argument, struct str *name, struct str *spec);

/* Reads a spec as npm alone does; what npm rejects is ERR_INVALID with the reason. The name may be empty.
 * A range too large for semver_range_parse still counts as a range. */
MUST_CHECK bool npm_spec_parse(struct arena *, struct str name, struct str spec, struct npm_spec *out,
                               struct err *);

/* Reads a dependency as any client might: what npm, pnpm, Yarn or Bun would fetch from elsewhere is never
 * FROM_REGISTRY or FROM_NOWHERE. The need is NEED_REQUIRED and borrows from both texts. Only a lack of memory
 * fails. */
MUST_CHECK bool npm_need_parse(struct arena *, struct str name, struct str spec, struct need *out,
                               struct err *);

/* Quick tests: a dependency that passes both stays on the registry. One that fails may do so too, and
 * npm_need_parse tells. `raw` is JSON text with its escapes, in quotes or not. The name counts because Yarn 1
 * joins it to the spec before it looks for a URL; the empty name, which a scan gives for an unreadable one,
 * does not pass. */
bool npm_spec_is_plain(struct str raw);
bool npm_name_is_plain(struct str name);
