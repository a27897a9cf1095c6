#include "http/negotiate.h"

#define FULL_QUALITY 1000

static int quality_of(struct str parameters)
{
    for (struct str parameter, name, value; str_next(&parameters, ';', &parameter);) {
        if (!str_cut(parameter, '=', &name, &value) || !str_is_nocase(str_trim(name), "q"))
            continue;
        value = str_trim(value);
        if (str_starts(value, "1"))
            return FULL_QUALITY;
        str_eat(&value, "0");
        str_eat(&value, ".");
        int quality = 0;
        for (size_t i = 0; i < 3; i++)
            quality = quality * 10 + (i < value.len && ascii_is_digit(value.ptr[i]) ? value.ptr[i] - '0' : 0);
        return quality;
    }
    return FULL_QUALITY;
}

enum closeness {
    NO_MATCH,
    ANYTHING,
    SAME_TYPE,
    SAME_NAME,
};

static enum closeness closeness_of(struct str range, struct str offer)
{
    if (str_eq_nocase(range, offer))
        return SAME_NAME;
    if (str_is(range, "*") || str_is(range, "*/*"))
        return ANYTHING;
    return str_eat_suffix(&range, "/*") && str_eq_nocase(range, str_before(offer, '/')) ? SAME_TYPE
                                                                                        : NO_MATCH;
}

struct acceptance negotiate_acceptance(struct str header, const char *offer)
{
    struct acceptance acceptance = { 0 };
    enum closeness closest = NO_MATCH;
    for (struct str item; str_next(&header, ',', &item);) {
        struct str range = item, parameters = STR_NONE;
        str_cut(item, ';', &range, &parameters);
        enum closeness closeness = closeness_of(str_trim(range), str_from(offer));
        if (closeness > closest) {
            closest = closeness;
            acceptance = (struct acceptance){ quality_of(parameters), closeness == SAME_NAME };
        }
    }
    return acceptance;
}

bool negotiate_etag_matches(struct str if_none_match, const char *etag)
{
    for (struct str item; str_next(&if_none_match, ',', &item);) {
        item = str_trim(item);
        str_eat(&item, "W/");
        if (str_is(item, etag) || str_is(item, "*"))
            return true;
    }
    return false;
}

bool negotiate_has_directive(struct str header, const char *directive)
{
    for (struct str item; str_next(&header, ',', &item);)
        if (str_is_nocase(str_trim(item), directive))
            return true;
    return false;
}
