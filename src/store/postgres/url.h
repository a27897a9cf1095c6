/* The store's URL, which may hold a password. This file also has db_find_secrets. */
#pragma once

#include "base/err.h"

/* Its error, unlike libpq's, repeats nothing of the URL. */
MUST_CHECK bool pg_url_check(const char *url, struct err *);
