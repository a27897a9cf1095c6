/* Rankings as JSON, and as the JavaScript modules in which npm's are published. */
#include "base/scan.h"
#include "policy/ranking_rows.h"

/* A number, quoted or not; empty for anything else. */
static struct str number_of(struct str value)
{
    if (scan_is_string(value))
        value = str_skip(str_head(value, value.len - 1), 1);
    return value.len && ascii_is_digit(value.ptr[0]) ? value : STR_NONE;
}

static bool add_item(struct ranking *ranking, struct str item, struct err *err)
{
    struct str columns[COLUMN_RANK + 1] = { [COLUMN_NAME] = item }, name;
    struct scan members = scan_object(item);
    for (struct scan_member member; scan_member(&members, &member);)
        columns[ranking_column_named(member.name)] = member.value;
    ranking->at = item.ptr;
    if (!scan_is_string(columns[COLUMN_NAME]))
        return err_set(err, ERR_INVALID, "expected a name, or an object with a \"name\" or \"project\"");
    return scan_text(ranking->arena, columns[COLUMN_NAME], &name, err) &&
           ranking_add(ranking, name, number_of(columns[COLUMN_DOWNLOADS]), number_of(columns[COLUMN_RANK]),
                       err);
}

/* {"NAME": DOWNLOADS, ...} */
static bool add_counts(struct ranking *ranking, struct str object, struct err *err)
{
    struct scan members = scan_object(object);
    for (struct scan_member member; scan_member(&members, &member);) {
        struct str name, downloads = number_of(member.value);
        ranking->at = member.text.ptr;
        if (!downloads.len)
            return err_set(err, ERR_INVALID,
                           "expected a list under \"rows\" or \"packages\", or a count for each name");
        if (!arena_copy(ranking->arena, member.name, &name, err) ||
            !ranking_add(ranking, name, downloads, STR_NONE, err))
            return false;
    }
    return true;
}

static struct str list_in(struct str root)
{
    static const char *const keys[] = { "rows", "packages", "projects", "names", "data" };
    struct str list = root;
    for (size_t i = 0; !scan_is_array(list) && i < COUNT(keys); i++)
        list = scan_get(root, keys[i]);
    return list;
}

bool ranking_read_json(struct ranking *ranking, struct str text, struct err *err)
{
    struct str root;
    if (!scan_document(text, &root, err)) {
        ranking->at = text.ptr + scan_fault_offset(text);
        return err_as(err, ERR_INVALID);
    }
    struct str list = list_in(root);
    if (!scan_is_array(list))
        return add_counts(ranking, root, err);
    struct scan items = scan_array(list);
    for (struct str item; scan_item(&items, &item);)
        if (!add_item(ranking, item, err))
            return false;
    return true;
}

/* export const top = ['a', 'b'] */
bool ranking_read_module(struct ranking *ranking, struct str text, struct err *err)
{
    struct str items, outside;
    if (!str_cut(text, '[', &outside, &items) || !str_cut_last(items, ']', &items, &outside))
        return err_set(err, ERR_INVALID, "expected an array of names");
    for (struct str item; str_next(&items, ',', &item);) {
        item = str_trim(item);
        if (!item.len)
            continue;
        ranking->at = item.ptr;
        if (item.len < 2 || !ascii_is_one_of(item.ptr[0], "'\"") || item.ptr[item.len - 1] != item.ptr[0])
            return err_set(err, ERR_INVALID, "expected a name in quotes");
        if (!ranking_add(ranking, (struct str){ item.ptr + 1, item.len - 2 }, STR_NONE, STR_NONE, err))
            return false;
    }
    return true;
}
