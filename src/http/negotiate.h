/* Request headers that hold lists. */
#pragma once

#include "base/str.h"

struct acceptance {
    int quality; /* 0 to 1000 */
    bool named;  /* as itself, not by a wildcard */
};

/* How far an Accept or Accept-Encoding header takes a media type or a coding. */
struct acceptance negotiate_acceptance(struct str header, const char *offer);

bool negotiate_etag_matches(struct str if_none_match, const char *etag);
bool negotiate_has_directive(struct str header, const char *directive);
