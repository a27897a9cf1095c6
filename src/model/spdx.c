#include "model/spdx.h"

#include "base/embedded.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#define INDEX_MAX 2048

extern const struct embedded_file license_lists[];

static struct index {
    struct str items[INDEX_MAX];
    size_t count;
} licenses, exceptions;

static int compare_nocase(struct str a, struct str b)
{
    for (size_t i = 0; i < MIN(a.len, b.len); i++)
        if (ascii_lower(a.ptr[i]) != ascii_lower(b.ptr[i]))
            return ORDER(ascii_lower(a.ptr[i]), ascii_lower(b.ptr[i]));
    return ORDER(a.len, b.len);
}

static int compare_items(const void *a, const void *b)
{
    return compare_nocase(*(const struct str *)a, *(const struct str *)b);
}

static void build_indexes(void)
{
    for (struct str rest = license_lists[0].text, line; str_next(&rest, '\n', &line);) {
        struct index *index = str_eat(&line, "WITH ") ? &exceptions : &licenses;
        assert(index->count < INDEX_MAX);
        if (!str_starts(line, "#"))
            index->items[index->count++] = line;
    }
    qsort(licenses.items, licenses.count, sizeof(struct str), compare_items);
    qsort(exceptions.items, exceptions.count, sizeof(struct str), compare_items);
}

static struct spdx_ids starting(const struct index *index, struct str prefix)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_indexes);
    size_t first = 0, end = index->count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (compare_nocase(index->items[middle], prefix) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < index->count && str_eq_nocase(str_head(index->items[end], prefix.len), prefix))
        end++;
    return (struct spdx_ids){ index->items + first, end - first };
}

static struct str find(const struct index *index, struct str word)
{
    struct spdx_ids ids = starting(index, word);
    return ids.count && ids.items[0].len == word.len ? ids.items[0] : STR_NONE;
}

struct str spdx_find_id(struct str word)
{
    return find(&licenses, word);
}

struct str spdx_find_exception(struct str word)
{
    return find(&exceptions, word);
}

struct spdx_ids spdx_ids_starting(struct str prefix)
{
    return starting(&licenses, prefix);
}

bool spdx_is_of_family(struct str id, struct str family)
{
    struct str rest = str_skip(id, family.len);
    return str_eq_nocase(str_head(id, family.len), family) && rest.len >= 2 &&
           ascii_is_one_of(rest.ptr[0], "-.") && ascii_is_digit(rest.ptr[1]);
}

struct str spdx_find_family(struct str word)
{
    struct spdx_ids ids = spdx_ids_starting(word);
    for (size_t i = 0; i < ids.count; i++)
        if (spdx_is_of_family(ids.items[i], word))
            return str_head(ids.items[i], word.len);
    return STR_NONE;
}

static bool is_word_part(char c)
{
    return !ascii_is_space(c) && c != '(' && c != ')';
}

struct str spdx_next_token(struct str *rest)
{
    str_eat_while(rest, ascii_is_space);
    struct str token = str_eat_while(rest, is_word_part);
    if (!token.len) {
        token = str_head(*rest, 1);
        *rest = str_skip(*rest, 1);
    }
    return token;
}

bool spdx_eat_token(struct str *rest, const char *token)
{
    struct str after = *rest;
    if (!str_is(spdx_next_token(&after), token))
        return false;
    *rest = after;
    return true;
}
