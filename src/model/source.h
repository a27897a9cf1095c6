/* One spelling for a source repository, so that what a package claims, what a certificate says and what an
 * allowlist pins can be compared. */
#pragma once

#include "base/arena.h"

#define GITHUB_ISSUER "https://token.actions.githubusercontent.com"
#define GITLAB_ISSUER "https://gitlab.com"

/* "git+ssh://git@GitHub.com/Acme/ui.git#main", "github:acme/ui" and "acme/ui" all give "github.com/acme/ui".
 * It is empty for a text that names no repository; only a lack of memory fails. */
MUST_CHECK bool source_normalize(struct arena *, struct str text, struct str *out, struct err *);

/* The host of the forge whose own build service the issuer is; empty for any other. */
struct str issuer_forge(struct str issuer);
/* False for a repository on one of those forges that another service claims to have built. */
bool issuer_speaks_for(struct str issuer, struct str source);
