#include "policy/name_index.h"

#include "policy/edits.h"
#include "policy/name_image.h"

#include <limits.h>
#include <stdlib.h>

#define SLOTS_MIN 1024
#define SIEVE_BITS_PER_NAME 64
#define COMPARISONS_MAX 64 /* in a search for two edits, which a numbered series of names would draw out */

struct slot {
    uint64_t key;
    struct name_group group;
};

/* Enough of a name to tell that most others are far from it. */
struct outline {
    uint64_t pairs;
    uint32_t alphabet, len;
};

struct name_index {
    str_list names;
    struct slot *slots;
    size_t used, capacity;
    /* A bit for the letters, and the core, of each name. Small enough to stay in the cache, it turns away
     * nearly all of the thousand or so edits of a name that are tried. */
    uint64_t *sieve;
    unsigned sieve_shift;
    struct outline *outlines; /* of the first names */
    size_t outline_count;
    bool is_in_image; /* then the tables are not ours to free */
};

static struct slot *find_slot(struct slot *slots, size_t capacity, uint64_t key)
{
    size_t at = key & (capacity - 1);
    while (slots[at].group.count && slots[at].key != key)
        at = (at + 1) & (capacity - 1);
    return &slots[at];
}

/* For all the keys of one more name. */
static bool make_room(struct name_index *index)
{
    if (index->used < index->capacity / 4 * 3)
        return true;
    size_t capacity = MAX(index->capacity * 2, SLOTS_MIN);
    struct slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].group.count)
            *find_slot(slots, capacity, index->slots[i].key) = index->slots[i];
    free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
    return true;
}

static void add_key(struct name_index *index, enum name_facet facet, uint64_t hash, uint32_t rank)
{
    uint64_t key = name_key(facet, hash);
    struct slot *slot = find_slot(index->slots, index->capacity, key);
    if (!slot->group.count) {
        *slot = (struct slot){ key, { .rank = rank } };
        index->used++;
    }
    slot->group.count++;
}

static uint64_t sieve_place(const struct name_index *index, uint64_t hash)
{
    return (hash * LETTERS_BASE) >> index->sieve_shift;
}

/* A key that name_index_one_edit can find. */
static void add_sieved_key(struct name_index *index, enum name_facet facet, struct str letters, uint32_t rank)
{
    uint64_t hash = letters_hash(letters), place = sieve_place(index, hash);
    index->sieve[place / 64] |= UINT64_C(1) << (place % 64);
    add_key(index, facet, hash, rank);
}

static void add_words(struct name_index *index, const struct spelling *name, uint32_t rank)
{
    add_key(index, FACET_FIRST_WORD, letters_hash(spelling_word(name, 0)), rank);
    if (name->word_count > 1)
        add_key(index, FACET_WORD_SET, word_set_hash(name, NO_WORD), rank);
    for (size_t i = 0; i < name->word_count; i++) {
        add_key(index, FACET_WORD, letters_hash(spelling_word(name, i)), rank);
        if (i > 0 && name->word_count > 2)
            add_key(index, FACET_ABRIDGED, word_set_hash(name, i), rank);
    }
}

static void add_parts(struct name_index *index, const struct spelling *name, uint32_t rank)
{
    size_t shorthand = spelling_shorthand(name);
    struct str core = spelling_core(name);
    if (shorthand)
        add_key(index, FACET_SHORTHAND, letters_hash(spelling_span(name, shorthand, name->word_count)), rank);
    if (name->scope_words)
        add_key(index, FACET_BARE, letters_hash(spelling_bare(name)), rank);
    else if (core.len < spelling_letters(name).len)
        add_sieved_key(index, FACET_CORE, core, rank);
}

static struct outline outline_of(struct str letters)
{
    struct outline outline = { .pairs = letter_pairs(letters), .len = (uint32_t)letters.len };
    for (size_t i = 0; i < letters.len; i++)
        outline.alphabet |= UINT32_C(1) << (letters.ptr[i] & 31);
    return outline;
}

static void add_name(struct name_index *index, uint32_t rank)
{
    struct spelling name;
    spelling_read(index->names.items[rank - 1], &name);
    if (!name.word_count)
        return;
    struct str letters = spelling_letters(&name);
    if (rank <= index->outline_count)
        index->outlines[rank - 1] = outline_of(letters);
    add_sieved_key(index, FACET_LETTERS, letters, rank);
    add_key(index, FACET_SHAPE, shape_hash(letters), rank);
    add_words(index, &name, rank);
    add_parts(index, &name, rank);
}

static struct name_index *index_without_tables(str_list names)
{
    struct name_index *index = calloc(1, sizeof *index);
    if (!index)
        return NULL;
    unsigned bits = 6;
    while (((size_t)1 << bits) < names.count * SIEVE_BITS_PER_NAME)
        bits++;
    index->names = names;
    index->sieve_shift = 64 - bits;
    index->outline_count = MIN(names.count, TWO_EDITS_RANK_MAX);
    return index;
}

static size_t sieve_size(const struct name_index *index)
{
    return ((size_t)1 << (64 - index->sieve_shift)) / CHAR_BIT;
}

static bool fill(struct name_index *index)
{
    index->sieve = calloc(sieve_size(index) / sizeof *index->sieve, sizeof *index->sieve);
    index->outlines = calloc(index->outline_count + 1, sizeof *index->outlines);
    bool has_room = index->sieve && index->outlines && make_room(index);
    for (uint32_t rank = 1; has_room && rank <= index->names.count; rank++) {
        add_name(index, rank);
        has_room = make_room(index);
    }
    return has_room;
}

struct name_index *name_index_new(str_list names, struct err *err)
{
    struct name_index *index = index_without_tables(names);
    if (index && fill(index))
        return index;
    name_index_free(index);
    err_no_memory(err);
    return NULL;
}

void name_index_free(struct name_index *index)
{
    if (index && !index->is_in_image) {
        free(index->slots);
        free(index->sieve);
        free(index->outlines);
    }
    free(index);
}

void name_index_save(const struct name_index *index, struct buf *image)
{
    name_image_add(image, index->slots, index->capacity * sizeof *index->slots);
    name_image_add(image, index->sieve, sieve_size(index));
    name_image_add(image, index->outlines, index->outline_count * sizeof *index->outlines);
}

struct name_index *name_index_in_image(str_list names, const char *image, struct err *err)
{
    struct name_index *index = index_without_tables(names);
    if (!index) {
        err_no_memory(err);
        return NULL;
    }
    struct str slots = name_image_next(&image);
    index->is_in_image = true;
    index->slots = (struct slot *)slots.ptr;
    index->capacity = slots.len / sizeof *index->slots;
    index->sieve = (uint64_t *)name_image_next(&image).ptr;
    index->outlines = (struct outline *)name_image_next(&image).ptr;
    return index;
}

struct name_group name_index_get(const struct name_index *index, enum name_facet facet, uint64_t hash)
{
    return find_slot(index->slots, index->capacity, name_key(facet, hash))->group;
}

static void add_rank(struct name_ranks *found, uint32_t rank)
{
    if (rank && found->count < COUNT(found->items))
        found->items[found->count++] = rank;
}

struct edit_search {
    const struct name_index *index;
    enum name_facet facet;
    struct name_ranks found;
};

static void try_letters(struct edit_search *search, uint64_t hash)
{
    const struct name_index *index = search->index;
    uint64_t place = sieve_place(index, hash);
    if ((index->sieve[place / 64] >> (place % 64)) & 1)
        add_rank(&search->found, name_index_get(index, search->facet, hash).rank);
}

/* The end of a text: its hash, and the factor by which it shifts the hash of what comes before. */
struct tail {
    uint64_t hash, shift;
};

/* Tries head + c + tail for each c but `except`. */
static void try_each_between(struct edit_search *search, uint64_t head, struct tail tail, char except)
{
    uint64_t around = head * LETTERS_BASE * tail.shift + tail.hash;
    for (const char *c = "abcdefghijklmnopqrstuvwxyz0123456789"; *c; c++)
        if (*c != except)
            try_letters(search, around + (uint8_t)*c * tail.shift);
}

struct name_ranks name_index_one_edit(const struct name_index *index, enum name_facet facet,
                                      struct str letters)
{
    const char *c = letters.ptr;
    size_t len = MIN(letters.len, PACKAGE_NAME_MAX);
    struct tail tails[PACKAGE_NAME_MAX + 1];
    tails[len] = (struct tail){ 0, 1 };
    for (size_t i = len; i-- > 0;)
        tails[i] = (struct tail){ tails[i + 1].hash + (uint8_t)c[i] * tails[i + 1].shift,
                                  tails[i + 1].shift * LETTERS_BASE };

    struct edit_search search = { .index = index, .facet = facet };
    uint64_t head = 0;
    for (size_t i = 0; i < len; i++) {
        try_letters(&search, head * tails[i + 1].shift + tails[i + 1].hash);
        if (i + 1 < len && c[i] != c[i + 1]) {
            uint64_t swapped = letters_hash_on(head, (struct str){ (const char[]){ c[i + 1], c[i] }, 2 });
            try_letters(&search, swapped * tails[i + 2].shift + tails[i + 2].hash);
        }
        try_each_between(&search, head, tails[i], c[i]); /* a double is tried one step on */
        try_each_between(&search, head, tails[i + 1], c[i]);
        head = head * LETTERS_BASE + (uint8_t)c[i];
    }
    try_each_between(&search, head, tails[len], '\0');
    return search.found;
}

static uint64_t without_two_bits(uint64_t bits)
{
    bits &= bits - 1;
    return bits & (bits - 1);
}

/* False if two edits could not add all that `a` has and `b` lacks. */
static bool may_follow(const struct outline *a, const struct outline *b)
{
    return !without_two_bits(a->alphabet & ~b->alphabet) &&
           !without_two_bits(without_two_bits(a->pairs & ~b->pairs)) && a->len <= b->len + 2;
}

struct name_ranks name_index_two_edits(const struct name_index *index, struct str letters)
{
    struct name_ranks found = { 0 };
    struct outline ours = outline_of(letters);
    for (uint32_t i = 0, compared = 0; i < index->outline_count && compared < COMPARISONS_MAX; i++) {
        if (!may_follow(&ours, &index->outlines[i]) || !may_follow(&index->outlines[i], &ours))
            continue;
        struct spelling name;
        spelling_read(index->names.items[i], &name);
        compared++;
        if (letters_within(letters, spelling_letters(&name), 2))
            add_rank(&found, i + 1);
    }
    return found;
}
