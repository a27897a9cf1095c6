#include "policy/edits.h"

#include <stdlib.h>

struct difference difference_of(struct str ours, struct str theirs)
{
    size_t at = 0;
    while (at < ours.len && at < theirs.len && ours.ptr[at] == theirs.ptr[at])
        at++;
    while (ours.len > at && theirs.len > at && ours.ptr[ours.len - 1] == theirs.ptr[theirs.len - 1]) {
        ours.len--;
        theirs.len--;
    }
    return (struct difference){ at, str_skip(ours, at), str_skip(theirs, at) };
}

static bool are_neighbouring_keys(char a, char b)
{
    enum {
        ROW = 10
    };
    static const char keys[] = "1234567890"
                               "qwertyuiop"
                               "asdfghjkl;"
                               "zxcvbnm";
    int from = (int)(strchr(keys, a) - keys), to = (int)(strchr(keys, b) - keys);
    int down = to / ROW - from / ROW, right = to % ROW - from % ROW;
    return abs(down) <= 1 && abs(right) <= 1 &&
           down != right; /* each row starts further right than the last */
}

static enum edit_kind insertion_kind(struct str ours, size_t at)
{
    char c = ours.ptr[at];
    bool is_last = at + 1 == ours.len;
    if (at > 0 && (c == ours.ptr[at - 1] || (is_last && c == 's')))
        return EDIT_SLIP;
    if (at == 0 || ascii_is_digit(c))
        return EDIT_MARK;
    if (are_neighbouring_keys(c, ours.ptr[at - 1]) ||
        (!is_last && are_neighbouring_keys(c, ours.ptr[at + 1])))
        return EDIT_SLIP;
    return is_last ? EDIT_MARK : EDIT_OTHER;
}

enum edit_kind edit_kind_of(struct str ours, struct str theirs)
{
    struct difference difference = difference_of(ours, theirs);
    if (difference.ours.len > 1)
        return EDIT_SWAP;
    if (!difference.theirs.len)
        return insertion_kind(ours, difference.at);
    char lost = difference.theirs.ptr[0];
    if (!difference.ours.len)
        return difference.at == 0 || ascii_is_digit(lost) ? EDIT_MARK : EDIT_SLIP;
    char put = difference.ours.ptr[0];
    bool are_vowels = ascii_is_one_of(put, "aeiouy") && ascii_is_one_of(lost, "aeiouy");
    return are_vowels || are_neighbouring_keys(put, lost) ? EDIT_SLIP : EDIT_OTHER;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than `edits` */
bool letters_within(struct str a, struct str b, size_t edits)
{
    size_t same = 0;
    while (same < a.len && same < b.len && a.ptr[same] == b.ptr[same])
        same++;
    a = str_skip(a, same);
    b = str_skip(b, same);
    if (!a.len || !b.len || !edits)
        return MAX(a.len, b.len) <= edits;
    bool is_swap = a.len > 1 && b.len > 1 && a.ptr[0] == b.ptr[1] && a.ptr[1] == b.ptr[0];
    return (is_swap && letters_within(str_skip(a, 2), str_skip(b, 2), edits - 1)) ||
           letters_within(str_skip(a, 1), str_skip(b, 1), edits - 1) ||
           letters_within(str_skip(a, 1), b, edits - 1) || letters_within(a, str_skip(b, 1), edits - 1);
}

bool letters_among(struct str ours, struct str theirs)
{
    uint16_t spare[UINT8_MAX + 1] = { 0 };
    for (size_t i = 0; i < theirs.len; i++)
        spare[(uint8_t)theirs.ptr[i]]++;
    for (size_t i = 0; i < ours.len; i++)
        if (spare[(uint8_t)ours.ptr[i]]-- == 0)
            return false;
    return true;
}
