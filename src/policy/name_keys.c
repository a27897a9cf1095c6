#include "policy/name_keys.h"

uint64_t letters_hash_on(uint64_t hash, struct str more)
{
    for (size_t i = 0; i < more.len; i++)
        hash = hash * LETTERS_BASE + (uint8_t)more.ptr[i];
    return hash;
}

uint64_t letters_hash(struct str letters)
{
    return letters_hash_on(0, letters);
}

/* Takes a letter, or two that pass for one, off the text, and gives the letter that they pass for. */
static char next_shape(struct str *rest)
{
    static const char pairs[][4] = { "rnm", "vvw", "phf", "ckc", "ouo" };
    static const char singles[128] = {
        ['0'] = 'o', ['1'] = 'l', ['i'] = 'l', ['y'] = 'l', ['3'] = 'e', ['4'] = 'a', ['5'] = 's',
        ['z'] = 's', ['7'] = 't', ['9'] = 'g', ['q'] = 'g', ['k'] = 'c', ['v'] = 'u',
    };
    const char *at = rest->ptr;
    for (size_t i = 0; rest->len > 1 && i < COUNT(pairs); i++)
        if (at[0] == pairs[i][0] && at[1] == pairs[i][1]) {
            *rest = str_skip(*rest, 2);
            return pairs[i][2];
        }
    *rest = str_skip(*rest, 1);
    char like = singles[*at & 0x7f];
    return (char)(like ? like : *at);
}

uint64_t shape_hash(struct str letters)
{
    uint64_t hash = 0;
    while (letters.len)
        hash = hash * LETTERS_BASE + (uint8_t)next_shape(&letters);
    return hash;
}

uint64_t word_set_hash(const struct spelling *spelling, size_t omitted)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < spelling->word_count; i++)
        if (i != omitted)
            sum += name_key(FACET_WORD, letters_hash(spelling_word(spelling, i)));
    return sum;
}

uint64_t name_key(enum name_facet facet, uint64_t hash)
{
    uint64_t key = (hash ^ (hash >> 31) ^ ((uint64_t)facet << 56)) * UINT64_C(0xd6e8feb86659fd93);
    key = (key ^ (key >> 32)) * LETTERS_BASE;
    return key ^ (key >> 29);
}

uint64_t letter_pairs(struct str letters)
{
    uint64_t bits = 0;
    for (size_t i = 1; i < letters.len; i++) {
        /* In either order, so that a swap counts as one edit. */
        uint64_t a = (uint8_t)letters.ptr[i - 1], b = (uint8_t)letters.ptr[i];
        bits |= UINT64_C(1) << (((MIN(a, b) << 8 | MAX(a, b)) * LETTERS_BASE) >> 58);
    }
    return bits;
}
