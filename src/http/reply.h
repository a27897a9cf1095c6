/* Responses. Each function says whether one was queued; if not, the connection is closed. */
#pragma once

#include "http/exchange.h"

#define JSON_TYPE "application/json"

/* A list of these ends at a null name. A header with a null value is left out. */
struct header {
    const char *name, *value;
};
#define HEADERS(...) ((const struct header[]){ __VA_ARGS__, { 0 } })

/* Never cached. `headers` may be null. */
bool reply_text(struct exchange *, unsigned status, const char *content_type, struct str text,
                const struct header headers[]);
/* {"error": SENTENCE}, which npm shows. */
bool reply_error(struct exchange *, unsigned status, const char *sentence);
bool reply_error_with(struct exchange *, unsigned status, const char *sentence,
                      const struct header headers[]);
/* A failure that is not a verdict, so never a 403 or a 404. */
bool reply_fault(struct exchange *, const struct err *);
struct fault_sentence {
    char text[sizeof(struct err) + 64];
};
struct fault_sentence reply_fault_sentence(const struct err *);

/* Call when the response has been sent. */
void reply_finish(struct exchange *);

/* A 200, or a 304 if the client has it. */
bool reply_document(struct exchange *, const struct answer *);
/* The same for public text that lasts as long as the program. */
bool reply_constant(struct exchange *, const char *content_type, struct str text);
/* Takes the answer's descriptor. */
bool reply_file(struct exchange *, struct answer *);
