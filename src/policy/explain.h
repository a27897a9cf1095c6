/* A refusal in words. All outside text in them is printable and of bounded length. */
#pragma once

#include "policy/decide.h"

#define SENTENCE_MAX (6 * KIB)

/* "ms@2.1.3" or "idna==3.10"; the name alone if the version is empty. */
void buf_add_release(struct buf *, const struct package_facts *, struct str version);
MUST_CHECK bool release_purl(struct arena *, const struct package_facts *, struct str version,
                             struct str *out, struct err *);
/* "ms@^2" or "idna>=3" */
void buf_add_need(struct buf *, const struct ecosystem *, const struct need *);
/* "a@2.0.0 > b@1.4.0 > c" */
void buf_add_path(struct buf *, const str_list *path);

/* A URL or a path, without the user, the password and the query, which may be secrets. */
void buf_add_address(struct buf *, struct str);

/* Whether the leading rule is about the package, whatever its version. */
bool explain_is_about_name(const struct facts *, const struct profile *, const struct verdict *);

/* What makes the rule apply, to follow a package's name and a colon. */
void explain_cause(struct buf *, const struct facts *, const struct profile *, enum rule);
/* The cause of the leading rule and what to do next, likewise. The suggestion is a version, or empty. */
void explain_refusal(struct buf *, const struct facts *, const struct profile *, const struct verdict *,
                     struct str suggestion);
/* The whole sentence, about the release or, if `subject` is not empty, about that. */
void explain_sentence(struct buf *, struct str subject, const struct facts *, const struct profile *,
                      const struct verdict *, struct str suggestion);

/* The allowlist line that lifts the refusal. Adds nothing if none can. */
void explain_waiver(struct buf *, const struct facts *, const struct verdict *);

#define REMARKS_MAX (RULE_COUNT + 2)

/* The flags of a file that passes: what the profile only wants to know, and what could not be checked. */
size_t explain_flags(const struct facts *, const struct verdict *, const char *out[REMARKS_MAX]);
/* The JSON members `flags` and `would_refuse`, where they are not empty. */
void emit_remarks(struct buf *, const struct facts *, const struct verdict *);
