/* What a Python distribution depends on. */
#pragma once

#include "model/facts.h"

/* All that an sdist says about its dependencies and its licence without being run, as a text that may be
 * cached. One that cannot be read says nothing; only ERR_SYSTEM fails. The descriptor's position is neither
 * used nor moved. */
MUST_CHECK bool sdist_summarize(struct arena *, int fd, struct str *out, struct err *);

/* Who made an sdist, its licence, and its requirements if it promises them. It fails as above. */
MUST_CHECK bool sdist_declare(struct arena *, int fd, struct declared *out, struct err *);

/* `text` is a wheel's METADATA, or an sdist's summary. The needs may borrow from it, and none comes twice.
 * A requirement that cannot be understood is kept as far as it can be (published.h), and leaves them
 * incomplete. Only a limit, or a lack of memory, fails. */
MUST_CHECK bool pypi_read_needs(struct arena *, struct str text, bool is_sdist, struct needs *out,
                                struct err *);
