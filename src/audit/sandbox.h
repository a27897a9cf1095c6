/* A sandbox's life. Each step is a log entry, committed together with the change. */
#pragma once

#include "audit/audit.h"
#include "store/sandbox_rows.h"

#define SANDBOX_DEFAULT_TTL_MS (8 * HOUR_MS)
#define SANDBOX_TOKEN_PREFIX "sgt_" /* lets secret scanners know one */
#define ANONYMOUS_PREFIX "anonymous-"

struct label {
    struct str key, value;
    bool removed;
};

/* What to set. On an update, whatever is null or zero stays as it is. */
struct sandbox_change {
    const char *owner;
    LIST(struct label) labels;
    str_list quotas; /* each NAME=LIMIT */
    int64_t ttl_ms;  /* from now */
    bool new_token;
};

struct sandbox_spec {
    struct str id; /* empty: make one up */
    struct str profile;
    int64_t as_of_ms;    /* 0 for none */
    struct str replay;   /* the text of its record, or empty; see policy/horizon.h */
    str_list addresses;  /* each an address or a range */
    struct str socket;   /* an absolute path, or empty */
    bool ends_anonymous; /* from now on, `anonymous: auto` means false */
    struct sandbox_change details;
};

/* The token is given out this once; only its hash is kept. An id that was ever used is ERR_INVALID. */
MUST_CHECK bool sandbox_create(struct audit *, struct arena *, const struct sandbox_spec *,
                               struct sandbox *out, struct str *token, struct err *);
/* `token` is empty unless a new one was asked for. ERR_DENIED once the sandbox is closed or has expired. */
MUST_CHECK bool sandbox_update(struct audit *, struct arena *, struct str id, const struct sandbox_change *,
                               struct sandbox *out, struct str *token, struct err *);

/* Today's sandbox for requests without a credential, opened if need be. It expires at midnight, UTC. */
MUST_CHECK bool sandbox_anonymous(struct audit *, struct arena *, struct sandbox *out, struct err *);

/* ERR_DENIED if it is closed or has expired. */
MUST_CHECK bool sandbox_check_open(const struct sandbox *, int64_t now_ms, struct err *);
struct hex_text sandbox_token_hash(struct str token);

MUST_CHECK bool sandbox_check_id(struct str id, struct err *);
