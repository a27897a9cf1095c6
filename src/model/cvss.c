/* The weights, formulas and macrovector scores are those of the CVSS specifications, which FIRST publishes.
 */
#include "model/cvss.h"

#define METRICS_MAX 11

/* A base metric. A vector's choice for it is known by its level: its place among the letters. */
struct metric {
    const char *name;
    const char *letters;
    double weights[4];
};

static int round_to_tenths(double score)
{
    return (int)(score * 10 + 0.5 + 1e-6);
}

/* Version 2 */

enum {
    V2_AV,
    V2_AC,
    V2_AU,
    V2_C,
    V2_I,
    V2_A
};

static const struct metric v2_metrics[] = {
    [V2_AV] = { "AV", "NAL", { 1, 0.646, 0.395 } },   [V2_AC] = { "AC", "LMH", { 0.71, 0.61, 0.35 } },
    [V2_AU] = { "Au", "NSM", { 0.704, 0.56, 0.45 } }, [V2_C] = { "C", "CPN", { 0.66, 0.275, 0 } },
    [V2_I] = { "I", "CPN", { 0.66, 0.275, 0 } },      [V2_A] = { "A", "CPN", { 0.66, 0.275, 0 } },
};

static int v2_score(const int level[])
{
    double w[COUNT(v2_metrics)];
    for (size_t i = 0; i < COUNT(w); i++)
        w[i] = v2_metrics[i].weights[level[i]];
    double impact = 10.41 * (1 - (1 - w[V2_C]) * (1 - w[V2_I]) * (1 - w[V2_A]));
    double exploitability = 20 * w[V2_AV] * w[V2_AC] * w[V2_AU];
    return impact > 0 ? round_to_tenths((0.6 * impact + 0.4 * exploitability - 1.5) * 1.176) : 0;
}

/* Versions 3.0 and 3.1, whose base scores are the same */

enum {
    V3_AV,
    V3_AC,
    V3_PR,
    V3_UI,
    V3_S,
    V3_C,
    V3_I,
    V3_A
};

static const struct metric v3_metrics[] = {
    [V3_AV] = { "AV", "NALP", { 0.85, 0.62, 0.55, 0.2 } },
    [V3_AC] = { "AC", "LH", { 0.77, 0.44 } },
    [V3_PR] = { "PR", "NLH", { 0.85, 0.62, 0.27 } },
    [V3_UI] = { "UI", "NR", { 0.85, 0.62 } },
    [V3_S] = { "S", "UC", { 1, 1.08 } },
    [V3_C] = { "C", "HLN", { 0.56, 0.22, 0 } },
    [V3_I] = { "I", "HLN", { 0.56, 0.22, 0 } },
    [V3_A] = { "A", "HLN", { 0.56, 0.22, 0 } },
};

static double power(double base, int exponent)
{
    double product = 1;
    while (exponent-- > 0)
        product *= base;
    return product;
}

static int v3_score(const int level[])
{
    static const double privileges_across_scopes[] = { 0.85, 0.68, 0.5 };
    double w[COUNT(v3_metrics)];
    for (size_t i = 0; i < COUNT(w); i++)
        w[i] = v3_metrics[i].weights[level[i]];
    double loss = 1 - (1 - w[V3_C]) * (1 - w[V3_I]) * (1 - w[V3_A]);
    double impact = 6.42 * loss;
    bool scope_changes = level[V3_S] == 1;
    if (scope_changes) {
        impact = 7.52 * (loss - 0.029) - 3.25 * power(loss - 0.02, 15);
        w[V3_PR] = privileges_across_scopes[level[V3_PR]];
    }
    if (impact <= 0)
        return 0;
    double score = w[V3_S] * (impact + 8.22 * w[V3_AV] * w[V3_AC] * w[V3_PR] * w[V3_UI]);
    int fine = round_to_tenths(MIN(score, 10) * 10000); /* so that noise in the last bits is not rounded up */
    return (fine + 9999) / 10000;
}

/* Version 4.0. Vectors fall into classes along four axes. Each combination of classes, a macrovector, has the
 * score of its worst member, and a milder member moves from there towards the next classes down. */

enum {
    V4_AV,
    V4_PR,
    V4_UI,
    V4_AC,
    V4_AT,
    V4_VC,
    V4_VI,
    V4_VA,
    V4_SC,
    V4_SI,
    V4_SA
};
enum {
    V4_HIGH,
    V4_LOW,
    V4_NONE
};
enum {
    AXIS_REACH,
    AXIS_EFFORT,
    AXIS_SPREAD,
    AXIS_HARM,
    AXES
};

static const struct metric v4_metrics[] = {
    [V4_AV] = { .name = "AV", .letters = "NALP" }, [V4_PR] = { .name = "PR", .letters = "NLH" },
    [V4_UI] = { .name = "UI", .letters = "NPA" },  [V4_AC] = { .name = "AC", .letters = "LH" },
    [V4_AT] = { .name = "AT", .letters = "NP" },   [V4_VC] = { .name = "VC", .letters = "HLN" },
    [V4_VI] = { .name = "VI", .letters = "HLN" },  [V4_VA] = { .name = "VA", .letters = "HLN" },
    [V4_SC] = { .name = "SC", .letters = "HLN" },  [V4_SI] = { .name = "SI", .letters = "HLN" },
    [V4_SA] = { .name = "SA", .letters = "HLN" },
};

/* In tenths, by the specification's EQ1, EQ2, EQ4 (1 or 2) and the pair of EQ3 and EQ6 (00, 01, 10, 11, 21).
 * A base score needs no others. */
static const uint8_t macrovectors[3][2][2][5] = {
    {
        { { 100, 96, 93, 92, 79 }, { 93, 90, 88, 80, 69 } },
        { { 95, 91, 92, 82, 71 }, { 92, 81, 84, 70, 63 } },
    },
    {
        { { 94, 89, 86, 76, 65 }, { 87, 75, 72, 57, 53 } },
        { { 90, 77, 74, 59, 58 }, { 77, 66, 61, 52, 23 } },
    },
    {
        { { 86, 74, 72, 57, 47 }, { 70, 54, 53, 36, 24 } },
        { { 73, 55, 61, 51, 24 }, { 54, 43, 46, 18, 10 } },
    },
};

/* Where a vector stands on one axis. */
struct place {
    int rank;     /* of its class */
    int lower[2]; /* the classes next below, or 0 */
    int steps;    /* from the worst member of the class */
    int depth;    /* of the class, in steps */
};

static struct place v4_reach(const int level[])
{
    int sum = level[V4_AV] + level[V4_PR] + level[V4_UI];
    bool physical = level[V4_AV] == 3;
    if (sum == 0)
        return (struct place){ .rank = 0, .lower = { 1 }, .depth = 1 };
    if (!physical && (level[V4_AV] == 0 || level[V4_PR] == 0 || level[V4_UI] == 0))
        return (struct place){ .rank = 1, .lower = { 2 }, .steps = sum - 1, .depth = 4 };
    return (struct place){ .rank = 2, .steps = sum - 3, .depth = 5 };
}

static struct place v4_effort(const int level[])
{
    int sum = level[V4_AC] + level[V4_AT];
    if (sum == 0)
        return (struct place){ .rank = 0, .lower = { 1 }, .depth = 1 };
    return (struct place){ .rank = 1, .steps = sum - 1, .depth = 2 };
}

static struct place v4_spread(const int level[])
{
    int sum = level[V4_SC] + level[V4_SI] + level[V4_SA];
    if (level[V4_SC] == V4_HIGH || level[V4_SI] == V4_HIGH || level[V4_SA] == V4_HIGH)
        return (struct place){ .rank = 0, .lower = { 1 }, .steps = sum, .depth = 5 };
    return (struct place){ .rank = 1, .steps = sum - 3, .depth = 4 };
}

static struct place v4_harm(const int level[])
{
    int sum = level[V4_VC] + level[V4_VI] + level[V4_VA];
    if (level[V4_VC] == V4_HIGH && level[V4_VI] == V4_HIGH)
        return (struct place){ .rank = 0, .lower = { 1, 2 }, .steps = sum, .depth = 7 };
    if (level[V4_VC] == V4_HIGH || level[V4_VI] == V4_HIGH || level[V4_VA] == V4_HIGH)
        return (struct place){ .rank = 2, .lower = { 3 }, .steps = sum - 1, .depth = 8 };
    return (struct place){ .rank = 4, .steps = sum - 3, .depth = 10 };
}

/* The score of the vector's macrovector, with one axis moved to the given class. */
static int v4_macrovector(const struct place places[AXES], int axis, int rank)
{
    int at[AXES];
    for (int i = 0; i < AXES; i++)
        at[i] = i == axis ? rank : places[i].rank;
    return macrovectors[at[AXIS_REACH]][at[AXIS_EFFORT]][at[AXIS_SPREAD]][at[AXIS_HARM]];
}

static bool v4_is_harmless(const int level[])
{
    for (int i = V4_VC; i <= V4_SA; i++)
        if (level[i] != V4_NONE)
            return false;
    return true;
}

static int v4_score(const int level[])
{
    if (v4_is_harmless(level))
        return 0;
    const struct place places[AXES] = { v4_reach(level), v4_effort(level), v4_spread(level), v4_harm(level) };
    int worst = v4_macrovector(places, AXIS_REACH, places[AXIS_REACH].rank);
    double descent = 0;
    int slopes = 1; /* exploit maturity is an axis too, on which a base vector takes no step */
    for (int axis = 0; axis < AXES; axis++) {
        const struct place *place = &places[axis];
        int next = 0;
        for (size_t i = 0; i < COUNT(place->lower) && place->lower[i]; i++)
            next = MAX(next, v4_macrovector(places, axis, place->lower[i]));
        if (next) {
            descent += (double)((worst - next) * place->steps) / place->depth;
            slopes++;
        }
    }
    return round_to_tenths((worst - descent / slopes) / 10);
}

/* Vectors */

struct scheme {
    const char *prefix;
    int version;
    const struct metric *metrics;
    size_t metric_count;
    int (*score)(const int level[]);
};

static const struct scheme schemes[] = {
    { "CVSS:4.0/", 4, v4_metrics, COUNT(v4_metrics), v4_score },
    { "CVSS:3.1/", 3, v3_metrics, COUNT(v3_metrics), v3_score },
    { "CVSS:3.0/", 3, v3_metrics, COUNT(v3_metrics), v3_score },
    { "CVSS:2.0/", 2, v2_metrics, COUNT(v2_metrics), v2_score },
    { "", 2, v2_metrics, COUNT(v2_metrics), v2_score },
};

/* Metrics of the other groups, such as temporal ones, are passed over. */
static bool read_metric(const struct scheme *scheme, struct str field, int level[])
{
    struct str name, value;
    if (!str_cut(field, ':', &name, &value) || !name.len || !value.len || str_is(name, "CVSS"))
        return false;
    for (size_t i = 0; i < scheme->metric_count; i++) {
        const struct metric *metric = &scheme->metrics[i];
        if (!str_is(name, metric->name))
            continue;
        if (level[i] >= 0 || value.len != 1 || !ascii_is_one_of(value.ptr[0], metric->letters))
            return false;
        level[i] = (int)(strchr(metric->letters, value.ptr[0]) - metric->letters);
    }
    return str_is_word(name, "") && str_is_word(value, "");
}

static bool read_levels(const struct scheme *scheme, struct str fields, int level[METRICS_MAX])
{
    for (size_t i = 0; i < METRICS_MAX; i++)
        level[i] = -1;
    for (struct str field; str_next(&fields, '/', &field);)
        if (!read_metric(scheme, field, level))
            return false;
    for (size_t i = 0; i < scheme->metric_count; i++)
        if (level[i] < 0)
            return false;
    return true;
}

static enum severity severity_of(int version, int tenths)
{
    if (tenths >= 90 && version > 2) /* the scale of version 2 ends at high */
        return SEVERITY_CRITICAL;
    if (tenths >= 70)
        return SEVERITY_HIGH;
    return tenths >= 40 ? SEVERITY_MODERATE : SEVERITY_LOW;
}

bool cvss_score(struct str vector, struct cvss *out)
{
    vector = str_trim(vector);
    const struct scheme *scheme = schemes;
    while (scheme->prefix[0] && !str_eat(&vector, scheme->prefix))
        scheme++;
    int level[METRICS_MAX];
    if (!read_levels(scheme, vector, level))
        return false;
    int tenths = scheme->score(level);
    *out = (struct cvss){ scheme->version, tenths, severity_of(scheme->version, tenths) };
    return true;
}
