/* Reads one OSV record, and keeps what the gate needs of it. */
#pragma once

#include "model/dialect.h"
#include "store/advisory_rows.h"

#define RECORD_SIZE_MAX (8 * MIB)
#define RECORD_ID_MAX 128

struct record {
    struct advisory_row row;
    LIST(struct affected_row) packages; /* npm's and PyPI's, each once */
    bool is_foreign;                    /* it is about other ecosystems alone */
};

/* Whether the text could be an id. If so, it is safe as a file's name in a URL. */
bool record_is_id(struct str);
bool record_id_means_malware(struct str id);

/* A record that cannot be used is ERR_INVALID or ERR_TOO_BIG, and the error starts with `path`. The result
 * may borrow from the bytes. */
MUST_CHECK bool record_read(struct arena *, struct str path, struct str bytes, struct record *out,
                            struct err *);
