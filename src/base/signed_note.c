#include "base/signed_note.h"

#include "base/encoding.h"
#include "base/text.h"

/* The whole groups of base64 that cover an id. */
#define ID_BASE64_LEN 8

static bool is_space_or_control(uint32_t c)
{
    return c <= ' ' || (c >= 0x7f && c <= 0xa0) || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
           c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000;
}

bool note_is_key_name(struct str name)
{
    uint32_t c;
    for (struct str rest = name; rest.len;)
        if (!utf8_next(&rest, &c) || c == '+' || is_space_or_control(c))
            return false;
    return name.len > 0;
}

static bool read_signature(struct str line, struct note_signature *out)
{
    uint8_t start[ID_BASE64_LEN];
    size_t size;
    if (!str_eat(&line, NOTE_SIGNATURE_MARK) || !str_cut(line, ' ', &out->name, &out->base64) ||
        !note_is_key_name(out->name) || out->base64.len % 4 || !str_is_word(out->base64, "+/=") ||
        !base64_decode(str_head(out->base64, ID_BASE64_LEN), start, sizeof start, &size) ||
        size <= NOTE_ID_SIZE)
        return false;
    memcpy(out->id, start, NOTE_ID_SIZE);
    return true;
}

static bool is_note_text(struct str bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        if ((unsigned char)bytes.ptr[i] < ' ' && bytes.ptr[i] != '\n')
            return false;
    return utf8_is_valid(bytes);
}

static bool split_at_last_empty_line(struct str bytes, struct str *text, struct str *signatures)
{
    /* Shells and editors drop or add final newlines, and no signature covers those. */
    while (str_ends(bytes, "\n"))
        bytes.len--;
    struct str line;
    for (*text = bytes; str_cut_last(*text, '\n', text, &line);) {
        if (str_ends(*text, "\n")) {
            *signatures = str_skip(bytes, text->len + 1);
            return true;
        }
    }
    return false;
}

bool signed_note_parse(struct str bytes, struct signed_note *out, struct err *err)
{
    struct str lines, line;
    if (bytes.len > NOTE_MAX)
        return err_set(err, ERR_INVALID, "not a signed note: it is over %zu bytes", NOTE_MAX);
    if (!is_note_text(bytes))
        return err_set(err, ERR_INVALID, "not a signed note: it has a control character or is not UTF-8");
    if (!split_at_last_empty_line(bytes, &out->text, &lines))
        return err_set(err, ERR_INVALID, "not a signed note: it has no signatures after an empty line");
    for (out->count = 0; str_next(&lines, '\n', &line); out->count++) {
        if (out->count == NOTE_SIGNATURES_MAX)
            return err_set(err, ERR_INVALID, "the note has over %d signatures", NOTE_SIGNATURES_MAX);
        if (!read_signature(line, &out->signatures[out->count]))
            return err_set(err, ERR_INVALID, "not a signed note: signature %zu is malformed", out->count + 1);
    }
    return true;
}

static bool read_size(struct str line, uint64_t *out)
{
    int64_t size;
    if (!str_to_int(line, &size) || (line.len > 1 && line.ptr[0] == '0'))
        return false;
    *out = (uint64_t)size;
    return true;
}

static bool read_root(struct str line, struct sha256 *out)
{
    size_t size;
    return str_ends(line, "=") && base64_decode(line, out->bytes, SHA256_SIZE, &size) && size == SHA256_SIZE;
}

bool checkpoint_parse(struct str note_text, struct str *origin, struct checkpoint *out, struct err *err)
{
    struct str rest = note_text, size, root;
    /* More lines may follow the root, as long as none is empty. */
    if (str_contains(rest, "\n\n") || !str_next(&rest, '\n', origin) || !origin->len ||
        !str_next(&rest, '\n', &size) || !read_size(size, &out->size) || !str_next(&rest, '\n', &root) ||
        !read_root(root, &out->root))
        return err_set(err, ERR_INVALID,
                       "not a checkpoint: the note does not state an origin, a size and a root");
    return true;
}

bool checkpoint_peek(struct str note, struct str *origin, struct checkpoint *out, struct err *err)
{
    struct signed_note parts;
    return signed_note_parse(note, &parts, err) && checkpoint_parse(parts.text, origin, out, err);
}
