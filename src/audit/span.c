#include "audit/span.h"

#include "base/buf.h"

#define PROBES 5
#define FACET_MAX KIB
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static uint64_t hash_on(uint64_t hash, struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        hash = (hash ^ (unsigned char)text.ptr[i]) * FNV_PRIME;
    return hash * FNV_PRIME;
}

/* It needs no key: a name that is made to collide only has a span read in vain. */
uint64_t facet_hash(const struct facet_row *facet)
{
    return hash_on(hash_on(hash_on(FNV_BASIS, facet->package), facet->kind), facet->rule);
}

static size_t next_bit(uint64_t *hash)
{
    *hash = (*hash ^ *hash >> 32) * GOLDEN_RATIO;
    return (size_t)(*hash >> 32) % ((size_t)SPAN_TERM_BYTES * 8);
}

struct adder {
    struct span *span;
    struct map *facets;
    struct str package, kind;
    struct err *err;
};

static bool remember(struct map *facets, struct facet_row facet, struct err *err)
{
    struct buf text = BUF_ON_STACK(FACET_MAX + 2);
    buf_add(&text, facet.package);
    buf_addc(&text, '\n');
    buf_add(&text, facet.kind);
    buf_addc(&text, '\n');
    buf_add(&text, facet.rule);
    struct str key = buf_text(&text);
    if (map_get(facets, key))
        return true;
    struct facet_row *kept = ARENA_NEW(facets->arena, struct facet_row, 1, err);
    if (!kept || !arena_copy(facets->arena, key, &key, err))
        return false;
    *kept = (struct facet_row){ str_head(key, facet.package.len),
                                str_head(str_skip(key, facet.package.len + 1), facet.kind.len),
                                str_skip(key, key.len - facet.rule.len) };
    return map_put(facets, key, kept, err);
}

static bool add_facet(struct adder *adder, struct facet_row facet)
{
    if (facet.package.len + facet.kind.len + facet.rule.len > FACET_MAX) {
        adder->span->is_opaque = true;
        return true;
    }
    uint64_t hash = facet_hash(&facet);
    for (int i = 0; i < PROBES; i++) {
        size_t bit = next_bit(&hash);
        adder->span->terms[bit / 8] |= (unsigned char)(1U << bit % 8);
    }
    return remember(adder->facets, facet, adder->err);
}

static bool fails_to_add(void *context, struct str rule)
{
    struct adder *adder = context;
    return !add_facet(adder, (struct facet_row){ adder->package, adder->kind, rule }) ||
           !add_facet(adder, (struct facet_row){ STR(""), adder->kind, rule });
}

bool span_add(struct span *span, struct map *facets, struct str kind, const struct gist *gist,
              struct err *err)
{
    struct adder adder = { span, facets, gist->package, kind, err };
    if (gist->has_time) {
        span->earliest_ms = MIN(span->earliest_ms, gist->time_ms);
        span->latest_ms = MAX(span->latest_ms, gist->time_ms);
    }
    return (gist->rule.len || !fails_to_add(&adder, STR(""))) &&
           !gist_offer_rules(gist, fails_to_add, &adder);
}

struct span_row span_as_row(const struct span *span, int64_t number, struct str last_leaf)
{
    struct str terms = { (const char *)span->terms, span->is_opaque ? 0 : sizeof span->terms };
    return (struct span_row){ number, span->earliest_ms, span->latest_ms, last_leaf, terms };
}

static bool has_bits(struct str terms, uint64_t hash)
{
    for (int i = 0; i < PROBES; i++) {
        size_t bit = next_bit(&hash);
        if (!((unsigned char)terms.ptr[bit / 8] & 1U << bit % 8))
            return false;
    }
    return true;
}

bool span_may_hold(const struct span_row *span, const uint64_t hashes[], size_t count)
{
    bool may = span->terms.len != SPAN_TERM_BYTES;
    for (size_t i = 0; !may && i < count; i++)
        may = has_bits(span->terms, hashes[i]);
    return may;
}
