/* The credentials of the admin listener. Only their hashes are kept, and every change to them is logged. */
#pragma once

#include "audit/audit.h"

#define ADMIN_TOKEN_PREFIX "sga_" /* lets secret scanners know one */
#define ADMIN_TOKEN_NAME_MAX 64

enum role {
    ROLE_ORCHESTRATOR,
    ROLE_CURATOR,
    ROLE_AUDITOR,
    ROLE_ADMIN,
};

typedef unsigned role_set;
#define ROLE_BIT(role) (1U << (role))

const char *role_name(enum role);
MUST_CHECK bool role_named(struct str name, enum role *out, struct err *);

struct admin_token {
    int64_t id; /* the index of the log entry that made it */
    enum role role;
    char name[ADMIN_TOKEN_NAME_MAX + 1]; /* may be empty */
    int64_t created_ms, expires_ms;      /* the second may be TIME_NEVER */
    bool revoked;
};
typedef LIST(struct admin_token) admin_token_list;

static inline bool admin_token_is_live(const struct admin_token *token, int64_t now_ms)
{
    return !token->revoked && now_ms < token->expires_ms;
}

struct admin_token_spec {
    enum role role;
    struct str name; /* optional; no two live tokens share one */
    int64_t ttl_ms;  /* 0 for none */
    struct str by;
};

/* This is the only time that `secret` is known. */
MUST_CHECK bool admin_token_create(struct audit *, struct arena *, const struct admin_token_spec *,
                                   struct admin_token *out, struct str *secret, struct err *);
/* `which` is an id, a name or the token itself, so no error repeats it. Revoking twice changes nothing. */
MUST_CHECK bool admin_token_revoke(struct audit *, struct str which, struct str by, struct admin_token *out,
                                   struct err *);
/* Oldest first, live or not. */
MUST_CHECK bool admin_tokens_list(struct db *, struct arena *, admin_token_list *out, struct err *);

/* Whether the text has something of a token's shape in it. */
bool admin_token_is_in(struct str text);

/* ERR_DENIED unless the secret is that of a live token. */
MUST_CHECK bool admin_token_admit(struct db *, struct str secret, int64_t now_ms, struct admin_token *out,
                                  struct err *);
/* The same for a token that was admitted before. */
MUST_CHECK bool admin_token_confirm(struct db *, int64_t id, int64_t now_ms, struct admin_token *out,
                                    struct err *);

/* ERR_MISMATCH unless the stored tokens are just what the log's entries made of them. Call it in a snapshot.
 */
MUST_CHECK bool admin_tokens_check(struct db *, struct err *);
