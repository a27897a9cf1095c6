#include "archive/tar_header.h"

#include "archive/stream.h"
#include "base/text.h"

#include <stdio.h>

#define FIELD(field) ((struct str){ (field), sizeof(field) })
#define BASE_256_POSITIVE 0x80
#define BASE_256_NEGATIVE 0xff
#define JS_INTEGER_MAX (((int64_t)1 << 53) - 1)
/* npm reads two times from the end of a prefix field that is no longer than this. */
#define SHORT_PREFIX 130

static bool is_space(char c)
{
    return c == ' ';
}

static bool is_filler(char c)
{
    return c == ' ' || c == '\0';
}

static bool is_octal(char c)
{
    return c >= '0' && c <= '7';
}

static bool read_octal(struct str field, int64_t *out)
{
    str_eat_while(&field, is_space);
    struct str digits = str_eat_while(&field, is_octal);
    *out = 0;
    for (size_t i = 0; i < digits.len; i++)
        *out = *out * 8 + (digits.ptr[i] - '0');
    str_eat_while(&field, is_filler);
    return field.len == 0;
}

static bool is_base_256(struct str field)
{
    return (uint8_t)field.ptr[0] >= BASE_256_POSITIVE;
}

static bool read_base_256(struct str field, int64_t *out)
{
    uint8_t sign = (uint8_t)field.ptr[0];
    *out = sign == BASE_256_NEGATIVE ? -1 : 0;
    for (size_t i = 1; i < field.len; i++) {
        *out = *out * 256 + (uint8_t)field.ptr[i];
        if (*out > JS_INTEGER_MAX || *out < -JS_INTEGER_MAX)
            return false;
    }
    return sign == BASE_256_POSITIVE || sign == BASE_256_NEGATIVE;
}

static int64_t sum_of(const struct tar_block *block)
{
    const uint8_t *bytes = (const uint8_t *)block;
    int64_t sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += bytes[i];
    for (size_t i = 0; i < sizeof block->checksum; i++)
        sum += ' ' - (uint8_t)block->checksum[i];
    return sum;
}

bool tar_block_has_checksum(const struct tar_block *block)
{
    int64_t stated;
    return read_octal(FIELD(block->checksum), &stated) && stated == sum_of(block);
}

bool tar_block_is_ustar(const struct tar_block *block)
{
    return str_eq(FIELD(block->magic), STR("ustar\00000"));
}

/* For numbers whose value does not matter here. npm passes over a header with a bad binary one, and reads the
 * content as headers; Python takes a bad octal one for the archive's end. */
static bool is_harmless_number(struct str field, enum packing packing)
{
    int64_t value;
    if (is_base_256(field))
        return read_base_256(field, &value);
    field = str_before(field, '\0');
    str_eat(&field, "-");
    return packing == PACKING_TARBALL || read_octal(field, &value);
}

static bool has_harmless_numbers(const struct tar_block *block, enum packing packing)
{
    const struct str fields[] = { FIELD(block->mode),  FIELD(block->uid),   FIELD(block->gid),
                                  FIELD(block->mtime), FIELD(block->major), FIELD(block->minor) };
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!is_harmless_number(fields[i], packing))
            return false;
    if (packing != PACKING_TARBALL || !tar_block_is_ustar(block))
        return true;
    if (block->prefix[SHORT_PREFIX]) /* which makes npm add a slash, even to an empty prefix */
        return block->prefix[0];
    struct str times = str_skip(FIELD(block->prefix), SHORT_PREFIX + 1);
    return is_harmless_number(str_head(times, 12), packing) &&
           is_harmless_number(str_skip(times, 12), packing);
}

/* npm drops what follows a NUL only as far as the end of the line. */
static bool ends_at_nul(struct str field)
{
    struct str rest = str_skip(field, str_before(field, '\0').len);
    return bytes_are_zero(rest) || !(str_contains(rest, "\n") || str_contains(rest, "\r") ||
                                     str_contains(rest, "\u2028") || str_contains(rest, "\u2029"));
}

static bool read_size(const struct tar_block *block, enum packing packing, int64_t *size)
{
    if (!is_base_256(FIELD(block->size)))
        return read_octal(FIELD(block->size), size);
    /* pnpm takes any binary size for zero. */
    return read_base_256(FIELD(block->size), size) && (packing == PACKING_TARBALL ? *size == 0 : *size >= 0);
}

bool tar_block_check(const struct tar_block *block, enum packing packing, int64_t *size, struct err *err)
{
    /* npm reads on into the next field if nothing ends the checksum. */
    if (!tar_block_has_checksum(block) || (packing == PACKING_TARBALL && is_octal(block->checksum[7])))
        return err_set(err, ERR_INVALID, "a tar header has a wrong checksum");
    if (!read_size(block, packing, size) || !has_harmless_numbers(block, packing))
        return err_set(err, ERR_INVALID, "a tar header has a number that installers read differently");
    if (!block->name[0])
        return err_set(err, ERR_INVALID, "a tar header has no name");
    if (!ends_at_nul(FIELD(block->name)) || !ends_at_nul(FIELD(block->link)) ||
        (tar_block_is_ustar(block) && !ends_at_nul(FIELD(block->prefix))))
        return err_set(err, ERR_INVALID, "a name in a tar header goes on after a NUL");
    bool is_link = ascii_is_one_of(block->type, "12");
    if (is_link != (block->link[0] != '\0') && !ascii_is_one_of(block->type, "xg"))
        return err_set(err, ERR_INVALID,
                       is_link ? "a link has no target" : "a member that is no link has a target");
    return true;
}

void tar_block_set_size(struct tar_block *block, size_t size)
{
    snprintf(block->size, sizeof block->size, "%011zo", size & TAR_OCTAL_SIZE_MAX);
    snprintf(block->checksum, sizeof block->checksum, "%06o ", (unsigned)sum_of(block) & 0777777);
}

bool tar_read_long_name(struct str content, struct str *out, struct err *err)
{
    *out = str_before(content, '\0');
    return (out->len > 0 && bytes_are_zero(str_skip(content, out->len))) ||
           err_set(err, ERR_INVALID, "a long name is empty, or goes on after a NUL");
}

struct record {
    struct str whole, key, value;
};

/* "19 path=lib/tiny.js\n" */
static bool take_record(struct str *records, struct record *out)
{
    struct str rest = *records, digits = str_eat_while(&rest, ascii_is_digit);
    int64_t length;
    if (!str_to_int(digits, &length) || digits.ptr[0] == '0' || (size_t)length > records->len)
        return false;
    out->whole = str_head(*records, (size_t)length);
    *records = str_skip(*records, (size_t)length);
    struct str pair = str_skip(out->whole, digits.len);
    return str_eat(&pair, " ") && str_eat_suffix(&pair, "\n") && str_cut(pair, '=', &out->key, &out->value);
}

static bool is_no_digit(char c)
{
    return !ascii_is_digit(c);
}

/* npm splits records at newlines, whatever their stated length, so that one may hide within another. */
static bool hides_record(struct str record)
{
    static const char *const keys[] = { "path=", "size=", "type=" };
    struct str line;
    for (str_next(&record, '\n', &line); str_next(&record, '\n', &line);) {
        struct str start = str_head(line, sizeof "1234567 linkpath=" + 2);
        str_eat_while(&start, is_no_digit);
        for (size_t i = 0; i < COUNT(keys); i++)
            if (str_contains(start, keys[i]))
                return true;
    }
    return false;
}

static bool set_path(struct str *path, struct str value, enum packing packing)
{
    /* npm ignores a record whose length changes when it is decoded or split. */
    if (packing == PACKING_TARBALL && (str_contains(value, "\n") || !utf8_is_valid(value)))
        return false;
    bool agrees = path->len == 0 || str_eq(*path, value);
    *path = value;
    return agrees && value.len > 0 && !memchr(value.ptr, '\0', value.len);
}

static bool apply_record(const struct record *record, enum packing packing, struct tar_overrides *overrides)
{
    static const char *const understood_by_some[] = { "type", "SCHILY.realsize", "SUN.holesdata" };
    if (str_is(record->key, "path"))
        return set_path(&overrides->path, record->value, packing);
    if (str_is(record->key, "linkpath"))
        return record->value.len == 0 || set_path(&overrides->link, record->value, packing);
    if (str_is(record->key, "size")) {
        bool is_first = overrides->size_record.len == 0;
        overrides->size_record = record->whole;
        return is_first && str_to_int(record->value, &overrides->size);
    }
    return !str_starts(record->key, "GNU.sparse.") && !str_has_control(record->key) &&
           !str_is_any(record->key, understood_by_some, COUNT(understood_by_some));
}

bool tar_read_pax(struct str records, enum packing packing, struct tar_overrides *overrides, struct err *err)
{
    for (struct record record; records.len > 0;) {
        if (!take_record(&records, &record))
            return err_set(err, ERR_INVALID, "a pax header is malformed");
        if (!apply_record(&record, packing, overrides) ||
            (packing == PACKING_TARBALL && hides_record(record.whole)))
            return err_set(err, ERR_INVALID, "installers differ over the pax record \"" STR_FMT "\"",
                           STR_ARG(str_head(record.key, 50)));
    }
    return true;
}
