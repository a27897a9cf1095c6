#pragma once

#include "store/db.h"

/* Brings a database, new or old, to this release's schema. One from a later release is ERR_INVALID. */
MUST_CHECK bool schema_migrate(struct db *, struct err *);
