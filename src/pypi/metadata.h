/* A distribution's core metadata: the METADATA file, which is in the format of e-mail headers. */
#pragma once

#include "model/facts.h"

MUST_CHECK bool metadata_declare(struct arena *, struct str text, struct declared *out, struct err *);
