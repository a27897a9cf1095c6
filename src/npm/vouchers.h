/* The registry's signatures and the attestations of one version. */
#pragma once

#include "npm/packument.h"

/* Notes in the file what its `dist` shows of them, and the repository that an attested one claims. */
MUST_CHECK bool vouchers_read_signs(struct arena *, struct str dist, struct str repository,
                                    struct listed_file *, struct err *);

void vouchers_add_link(struct buf *, struct str upstream, struct str name, const struct listed_file *);
void vouchers_add_signatures(struct buf *, const struct listed_file *);
MUST_CHECK bool vouchers_verify(struct arena *, const struct trust *, const struct evidence *,
                                struct provenance *out, struct err *);
