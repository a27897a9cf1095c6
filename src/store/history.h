/* What the gate remembers about upstream files and could not learn again, so no pruning touches it: the
 * bytes that a name first stood for, when a file without a date was first seen, and which new packages are in
 * scopes that their parents have long used. */
#pragma once

#include "model/facts.h"
#include "store/db.h"

struct file_key {
    struct str origin, package, file;
};

struct pin {
    int64_t size;
    struct sha256 sha256;
    struct digest sha512;
    struct digest listed; /* what the bytes were checked against, if anything */
    struct sha256 record;
};

/* ERR_NOT_FOUND for a file that was never downloaded. */
MUST_CHECK bool history_get_pin(struct db *, const struct file_key *, struct pin *out, struct err *);
/* An earlier pin stays. */
MUST_CHECK bool history_add_pin(struct db *, const struct file_key *, const struct pin *, struct err *);
/* Adds up to 1,000 of the packages that have a pin. */
MUST_CHECK bool history_list_pinned(struct db *, struct arena *, struct str origin, str_list *out,
                                    struct err *);

/* When these bytes were first seen under this name; DATE_UNKNOWN if never. */
MUST_CHECK bool history_get_sighting(struct db *, const struct file_key *, const struct digest *listed,
                                     struct date *out, struct err *);
/* An earlier sighting stays. */
MUST_CHECK bool history_add_sighting(struct db *, const struct file_key *, const struct digest *listed,
                                     int64_t now_ms, struct err *);

/* Gives 0 if there is none. Of two times, the earlier stays. */
MUST_CHECK bool history_get_scope_use(struct db *, struct str origin, struct str package, int64_t *used_ms,
                                      struct err *);
MUST_CHECK bool history_add_scope_use(struct db *, struct str origin, struct str package, int64_t used_ms,
                                      struct err *);

/* Ends any baseline that is open and, if `until_ms` is later than now, opens one. The first also covers all
 * that was seen before it. */
MUST_CHECK bool history_set_baseline(struct db *, int64_t now_ms, int64_t until_ms, struct err *);
