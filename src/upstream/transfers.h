/* A thread that drives libcurl, so that its fetches share connections and HTTP/2 sessions. */
#pragma once

#include "base/err.h"

#include <curl/curl.h>

struct transfers;

MUST_CHECK struct transfers *transfers_start(struct err *);
/* Ends every transfer, present and future, with CURLE_ABORTED_BY_CALLBACK. */
void transfers_abort(struct transfers *);
void transfers_free(struct transfers *);

/* curl_easy_perform, on the shared thread; the handle's callbacks run there. */
CURLcode transfers_perform(struct transfers *, CURL *);
