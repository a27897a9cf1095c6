/* Refusals on the wire, each in a form that its client will put on the screen. */
#pragma once

#include "http/exchange.h"

#define DENIED_ROOT "/denied/"

/* The refusals that clients were lately redirected to. */
MUST_CHECK struct denials *denials_new(struct err *);
void denials_free(struct denials *);

enum denial_style {
    DENY_PLAINLY,
    DENY_BY_REDIRECT, /* to a URL that spells out the reason, for clients that show nothing else */
    DENY_AS_ILLEGAL,  /* a 451, the one status of a page whose reason uv shows */
};

/* What does not exist is a plain 404 in every style. */
bool denial_send(struct exchange *, const struct refusal *, enum denial_style);
/* In the operator's log, as denial_send does. */
void denial_note(struct str sandbox, const struct refusal *);
/* The refusal for an ERR_DENIED, and its 401. */
MUST_CHECK bool denial_of_stranger(struct arena *, const struct err *cause, struct refusal *out,
                                   struct err *);
bool denial_send_unknown_sandbox(struct exchange *, const struct err *);
/* Answers a request under DENIED_ROOT. */
bool denial_explain(struct exchange *, struct str rest);
