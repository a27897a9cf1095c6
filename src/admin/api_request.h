/* From a request's path, query and JSON body to the operands, options and files of a command. */
#pragma once

#include "admin/operation.h"
#include "command/visit.h"

#define API_VALUES_MAX 100000

struct api_request {
    struct str operand; /* from the path; may be empty */
    struct str query, body;
};

/* Fills in the visit's invocation. What the operation does not list is ERR_INVALID. */
MUST_CHECK bool api_request_read(const struct operation *, const struct api_request *, struct visit *,
                                 struct err *);
