/* The OpenAPI document: the table of operations, with the hand-written parts of api/. */
#pragma once

#include "base/arena.h"

#define OPENAPI_PATH "openapi.json"

MUST_CHECK bool openapi_write(struct arena *, struct str *out, struct err *);
