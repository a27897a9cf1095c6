/* The gate's own certificate authority, which can vouch for the gate's hosts and no others. Its key is made
 * in the data folder when it is first needed. A host is a name in lower case, or an IP address. */
#pragma once

#include "base/arena.h"
#include "base/clock.h"

#include <openssl/types.h>

/* The PEM that clients trust. The same hosts give the same text, in any order; other hosts give another
 * certificate with the same key and subject. */
MUST_CHECK bool ca_certificate(struct arena *, const char *data_dir, const str_list *hosts, struct str *out,
                               struct err *);

/* Makes none: ERR_NOT_FOUND if there is none yet. */
MUST_CHECK bool ca_check_key(const char *data_dir, struct err *);

/* Issues certificates to a server. Safe to share between threads; both arguments must outlive it. */
MUST_CHECK struct ca *ca_new(const char *data_dir, const struct clock *, struct err *);
void ca_free(struct ca *);
DEFINE_AUTO(struct ca *, ca_free);

/* Gives the session a certificate for that host. Each is kept, so pass only the gate's own. */
MUST_CHECK bool ca_dress(struct ca *, SSL *session, struct str host, struct err *);
