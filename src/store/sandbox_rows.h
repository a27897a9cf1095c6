/* Sandboxes, as stored. They change only inside a log transaction; see audit/sandbox.h. */
#pragma once

#include "store/db.h"

#define SANDBOX_ID_MAX 128

struct sandbox {
    struct str id;
    struct str token_sha256;
    struct str profile;   /* empty: whichever the serving gate has as its default */
    int64_t as_of_ms;     /* 0 for none */
    struct str replay;    /* the record of the only files that it is offered, or empty */
    struct str addresses; /* a JSON array of source ranges, or empty */
    struct str socket;    /* the path of its Unix socket, or empty */
    struct str quotas;    /* its own; see model/quota.h */
    struct str owner;
    struct str labels; /* a JSON object of strings */
    int64_t created_ms, expires_ms;
    int64_t closed_ms; /* 0 while it is open */
    struct str sbom;   /* the sealed SBOM's record */
    int64_t entries;   /* in the log */
    int64_t refusals;  /* logged or not */
};

typedef LIST(struct sandbox) sandbox_list;

/* Whether it is known without a token. */
static inline bool sandbox_is_bound(const struct sandbox *sandbox)
{
    return sandbox->addresses.len || sandbox->socket.len;
}

#define SANDBOX_IDS_MAX 32
/* Those of one to SANDBOX_IDS_MAX that exist, by one query. */
MUST_CHECK bool sandbox_rows_by_ids(struct db *, struct arena *, const struct str ids[], size_t count,
                                    sandbox_list *out, struct err *);

/* These fail with ERR_NOT_FOUND. */
MUST_CHECK bool sandbox_rows_by_id(struct db *, struct arena *, struct str id, struct sandbox *out,
                                   struct err *);
MUST_CHECK bool sandbox_rows_by_token(struct db *, struct arena *, struct str token_sha256,
                                      struct sandbox *out, struct err *);
/* One that is open, or else the last to have that socket. */
MUST_CHECK bool sandbox_rows_by_socket(struct db *, struct arena *, struct str path, struct sandbox *out,
                                       struct err *);
/* Those with a socket that had not been closed by then. The last of each path is the one that has it. */
MUST_CHECK bool sandbox_rows_with_sockets(struct db *, struct arena *, int64_t since_ms, sandbox_list *out,
                                          struct err *);
/* Oldest first. */
MUST_CHECK bool sandbox_rows_all(struct db *, struct arena *, sandbox_list *out, struct err *);
/* One at a time, in no fixed order, until `visit` fails. */
MUST_CHECK bool sandbox_rows_visit(struct db *,
                                   bool (*visit)(void *context, const struct sandbox *, struct err *),
                                   void *context, struct err *);
/* In the order of their creation, or against it, from the one beyond `after`, which may be null. */
struct rows sandbox_rows_select(struct db *, const struct sandbox *after, bool newest_first);
/* Its texts are valid until the next row, unless they are kept. */
bool sandbox_rows_next(struct rows *, struct sandbox *out);
MUST_CHECK bool sandbox_keep(struct arena *, struct sandbox *, struct err *);
MUST_CHECK bool sandbox_rows_count(struct db *, int64_t now_ms, int64_t *open, int64_t *total, struct err *);
/* Those that are still open although their time is up. */
MUST_CHECK bool sandbox_rows_expired(struct db *, struct arena *, int64_t now_ms, sandbox_list *out,
                                     struct err *);

MUST_CHECK bool sandbox_rows_insert(struct db *, const struct sandbox *, struct err *);
MUST_CHECK bool sandbox_rows_update(struct db *, const struct sandbox *, struct err *);
/* Just `entries` and `refusals`, which spares the indexes. */
MUST_CHECK bool sandbox_rows_update_counts(struct db *, const struct sandbox *, struct err *);
