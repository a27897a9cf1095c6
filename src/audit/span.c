#include "audit/span.h"

#define PROBES 5
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* It needs no key: a name that is made to collide only has a span read in vain. */
static uint64_t hash_of(enum term_kind kind, struct str term)
{
    uint64_t hash = FNV_BASIS + kind;
    for (size_t i = 0; i < term.len; i++)
        hash = (hash ^ (unsigned char)ascii_lower(term.ptr[i])) * FNV_PRIME;
    return hash;
}

static size_t next_bit(uint64_t *hash)
{
    *hash = (*hash ^ *hash >> 32) * GOLDEN_RATIO;
    return (size_t)(*hash >> 32) % ((size_t)SPAN_TERM_BYTES * 8);
}

static void add_term(struct span *span, enum term_kind kind, struct str term)
{
    uint64_t hash = hash_of(kind, term);
    for (int i = 0; i < PROBES; i++) {
        size_t bit = next_bit(&hash);
        span->terms[bit / 8] |= (unsigned char)(1U << bit % 8);
    }
}

static bool add_rule(void *span, struct str rule)
{
    add_term(span, TERM_RULE, rule);
    return false;
}

void span_add(struct span *span, struct str kind, const struct gist *gist)
{
    add_term(span, TERM_KIND, kind);
    add_term(span, TERM_PACKAGE, gist_package_name(gist));
    gist_offer_rules(gist, add_rule, span);
    if (gist->has_time) {
        span->earliest_ms = MIN(span->earliest_ms, gist->time_ms);
        span->latest_ms = MAX(span->latest_ms, gist->time_ms);
    }
}

bool span_may_hold(const struct span_row *span, enum term_kind kind, struct str term)
{
    uint64_t hash = hash_of(kind, term);
    for (int i = 0; span->terms.len == SPAN_TERM_BYTES && i < PROBES; i++) {
        size_t bit = next_bit(&hash);
        if (!((unsigned char)span->terms.ptr[bit / 8] & 1U << bit % 8))
            return false;
    }
    return true;
}
