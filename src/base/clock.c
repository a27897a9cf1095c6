#include "base/clock.h"

#define LAST_FOUR_DIGIT_YEAR_MS ((int64_t)253402300799000)

int64_t timespec_to_ms(struct timespec time)
{
    return (int64_t)time.tv_sec * SECOND_MS + time.tv_nsec / 1000000;
}

struct timespec timespec_from_ms(int64_t ms)
{
    return (struct timespec){ .tv_sec = ms / SECOND_MS, .tv_nsec = ms % SECOND_MS * 1000000 };
}

static int64_t read_clock(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return timespec_to_ms(now);
}

static int64_t system_now_ms(void *context)
{
    (void)context;
    return read_clock(CLOCK_REALTIME);
}

const struct clock system_clock = { .now_ms = system_now_ms };

int64_t monotonic_ms(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static bool eat_number(struct str *text, size_t digits, int low, int high, int *out)
{
    int64_t value;
    if (text->len < digits || !str_to_int(str_head(*text, digits), &value) || value < low || value > high)
        return false;
    *text = str_skip(*text, digits);
    *out = (int)value;
    return true;
}

static bool eat_date(struct str *text, int64_t *ms)
{
    int year, month, day;
    if (!eat_number(text, 4, 1, 9999, &year) || !str_eat(text, "-") || !eat_number(text, 2, 1, 12, &month) ||
        !str_eat(text, "-") || !eat_number(text, 2, 1, 31, &day))
        return false;
    struct tm date = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
    *ms = (int64_t)timegm(&date) * SECOND_MS;
    return date.tm_mday == day; /* timegm moves 30 February into March */
}

static bool eat_time_of_day(struct str *text, int64_t *ms)
{
    int hour, minute, second;
    if (!eat_number(text, 2, 0, 23, &hour) || !str_eat(text, ":") || !eat_number(text, 2, 0, 59, &minute) ||
        !str_eat(text, ":") || !eat_number(text, 2, 0, 60, &second))
        return false;
    *ms += hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS;
    if (!str_eat(text, "."))
        return true;
    struct str fraction = str_eat_while(text, ascii_is_digit);
    int64_t weight = 100;
    for (size_t i = 0; i < fraction.len && weight; i++, weight /= 10)
        *ms += (fraction.ptr[i] - '0') * weight;
    return fraction.len > 0;
}

static bool eat_zone(struct str *text, int64_t *ms)
{
    if (!text->len || str_eat(text, "Z") || str_eat(text, "z"))
        return true;
    bool behind = str_eat(text, "-");
    int hours, minutes;
    if ((!behind && !str_eat(text, "+")) || !eat_number(text, 2, 0, 23, &hours))
        return false;
    str_eat(text, ":");
    if (!eat_number(text, 2, 0, 59, &minutes))
        return false;
    *ms += (behind ? 1 : -1) * (hours * HOUR_MS + minutes * MINUTE_MS);
    return true;
}

bool time_parse(struct str text, int64_t *ms)
{
    int64_t time;
    if (!eat_date(&text, &time))
        return false;
    bool has_time = str_eat(&text, "T") || str_eat(&text, "t") || str_eat(&text, " ");
    if ((has_time && !(eat_time_of_day(&text, &time) && eat_zone(&text, &time))) || text.len)
        return false;
    *ms = time;
    return true;
}

static void put_digits(char *end, int value)
{
    for (; value; value /= 10)
        *--end = (char)('0' + value % 10);
}

/* Written by hand because every log entry needs one, and gmtime_r takes a process-wide lock. */
struct time_text time_text(int64_t ms)
{
    ms = MIN(MAX(ms, 0), LAST_FOUR_DIGIT_YEAR_MS);
    /* Years are counted from 1 March of year 0, so that a leap day ends its year. */
    int days = (int)(ms / DAY_MS) + 719468, day_of_era = days % 146097;
    int year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    int day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    int months_since_march = (5 * day_of_year + 2) / 153;

    struct time_text out = { "0000-00-00T00:00:00.000Z" };
    put_digits(out.text + 4, days / 146097 * 400 + year_of_era + (months_since_march >= 10));
    put_digits(out.text + 7, (months_since_march + 2) % 12 + 1);
    put_digits(out.text + 10, day_of_year - (153 * months_since_march + 2) / 5 + 1);
    put_digits(out.text + 13, (int)(ms % DAY_MS / HOUR_MS));
    put_digits(out.text + 16, (int)(ms % HOUR_MS / MINUTE_MS));
    put_digits(out.text + 19, (int)(ms % MINUTE_MS / SECOND_MS));
    put_digits(out.text + 23, (int)(ms % SECOND_MS));
    return out;
}

struct time_text time_text_seconds(int64_t ms)
{
    struct time_text out = time_text(MIN(ms, LAST_FOUR_DIGIT_YEAR_MS) + SECOND_MS - 1);
    memcpy(out.text + strlen("0000-00-00T00:00:00"), "Z", sizeof "Z");
    return out;
}
