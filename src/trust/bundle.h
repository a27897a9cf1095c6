/* What a Sigstore bundle or a PEP 740 attestation claims. Reading it verifies nothing. */
#pragma once

#include "base/merkle.h"
#include "trust/log_body.h"

#define BUNDLE_ENTRIES_MAX 8
#define BUNDLE_TIMESTAMPS_MAX 8
#define IN_TOTO_TYPE "application/vnd.in-toto+json"

struct inclusion {
    int64_t index; /* within the log's shard */
    struct merkle_proof siblings;
    struct str checkpoint;
    /* Unsigned copies of what the checkpoint says, which may be left out. */
    int64_t size;
    struct str root;
};

struct tlog_entry {
    struct str log_id;
    int64_t index, integrated_seconds;
    struct str body;
    struct log_body logged; /* what the body says */
    struct str promise;     /* the signed entry timestamp; may be empty */
    bool has_proof;
    struct inclusion proof;
};

struct bundle {
    struct str certificate; /* DER; empty if a plain key signed */
    struct str key_hint;
    struct str signature;
    struct str statement;         /* a DSSE envelope's payload; empty if the file itself is signed */
    struct digest message_digest; /* what a signature of the file says that it is for; may be DIGEST_NONE */
    struct tlog_entry *entries;   /* at least one */
    size_t entry_count;
    str_list timestamps; /* RFC 3161 responses */
};

/* Versions 0.1 to 0.3. */
struct bundle bundle_read(struct fields *, struct str object);
struct bundle bundle_read_pep740(struct fields *, struct str attestation);
