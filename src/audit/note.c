#include "audit/note.h"

#include "base/encoding.h"
#include "base/hash.h"
#include "base/text.h"

#include <openssl/evp.h>

#define SIGNATURE_MARK "\xe2\x80\x94 " /* an em dash */
#define ID_SIZE sizeof((struct verifier){ 0 }.id)
/* The whole groups of base64 that cover an id. */
#define ID_BASE64_LEN 8

DEFINE_AUTO(EVP_PKEY *, EVP_PKEY_free);
DEFINE_AUTO(EVP_MD_CTX *, EVP_MD_CTX_free);

static bool is_space_or_control(uint32_t c)
{
    return c <= ' ' || (c >= 0x7f && c <= 0xa0) || c == 0x1680 || (c >= 0x2000 && c <= 0x200a) ||
           c == 0x2028 || c == 0x2029 || c == 0x202f || c == 0x205f || c == 0x3000;
}

static bool is_key_name(struct str name)
{
    uint32_t c;
    for (struct str rest = name; rest.len;)
        if (!utf8_next(&rest, &c) || c == '+' || is_space_or_control(c))
            return false;
    return name.len > 0;
}

bool verifier_read_fields(struct str text, struct verifier *out)
{
    struct str name, id;
    uint8_t key[1 + NOTE_KEY_SIZE];
    size_t size;
    struct verifier fields = { 0 };
    bool valid = str_cut(text, '+', &name, &text) && is_key_name(name) && name.len < sizeof fields.name &&
                 str_cut(text, '+', &id, &text) && hex_decode(id, fields.id, ID_SIZE) &&
                 base64_decode(text, key, sizeof key, &size) && size == sizeof key && key[0] == NOTE_ED25519;
    if (valid) {
        memcpy(fields.name, name.ptr, name.len);
        *out = fields;
        memcpy(out->key, key + 1, NOTE_KEY_SIZE);
    }
    explicit_bzero(key, sizeof key);
    return valid;
}

void verifier_derive_id(struct verifier *verifier)
{
    const char between[] = { '\n', NOTE_ED25519 };
    const struct str parts[] = {
        str_from(verifier->name),
        { between, sizeof between },
        { (const char *)verifier->key, NOTE_KEY_SIZE },
    };
    struct sha256 hash = sha256_of_parts(parts, COUNT(parts));
    memcpy(verifier->id, hash.bytes, ID_SIZE);
}

bool verifier_parse(struct str text, struct verifier *out, struct err *err)
{
    text = str_trim(text);
    struct verifier written;
    if (str_starts(text, "PRIVATE+KEY+"))
        return err_set(err, ERR_INVALID, "this is a private key, where its public verifier key belongs");
    if (!verifier_read_fields(text, &written))
        return err_set(err, ERR_INVALID, "not an Ed25519 verifier key of the form NAME+ID+KEY");
    struct verifier derived = written;
    verifier_derive_id(&derived);
    if (memcmp(derived.id, written.id, ID_SIZE) != 0)
        return err_set(err, ERR_INVALID, "the verifier key's id does not belong to its name and key");
    *out = derived;
    return true;
}

void buf_add_verifier(struct buf *buf, const struct verifier *verifier)
{
    uint8_t key[1 + NOTE_KEY_SIZE] = { NOTE_ED25519 };
    memcpy(key + 1, verifier->key, NOTE_KEY_SIZE);
    buf_addf(buf, "%s+", verifier->name);
    buf_add_hex(buf, verifier->id, ID_SIZE);
    buf_addc(buf, '+');
    buf_add_base64(buf, key, sizeof key);
    explicit_bzero(key, sizeof key); /* signer.c writes private keys this way too */
}

void buf_add_note_signature(struct buf *buf, const struct verifier *verifier,
                            const uint8_t signature[NOTE_SIGNATURE_SIZE])
{
    uint8_t bytes[ID_SIZE + NOTE_SIGNATURE_SIZE];
    memcpy(bytes, verifier->id, ID_SIZE);
    memcpy(bytes + ID_SIZE, signature, NOTE_SIGNATURE_SIZE);
    buf_adds(buf, SIGNATURE_MARK);
    buf_adds(buf, verifier->name);
    buf_addc(buf, ' ');
    buf_add_base64(buf, bytes, sizeof bytes);
    buf_addc(buf, '\n');
}

struct signature {
    struct str name;
    uint8_t id[ID_SIZE];
    struct str base64; /* of the id and the signature, whose size is the key's business */
};

static bool read_signature(struct str line, struct signature *out)
{
    uint8_t start[ID_BASE64_LEN];
    size_t size;
    if (!str_eat(&line, SIGNATURE_MARK) || !str_cut(line, ' ', &out->name, &out->base64) ||
        !is_key_name(out->name) || out->base64.len % 4 || !str_is_word(out->base64, "+/=") ||
        !base64_decode(str_head(out->base64, ID_BASE64_LEN), start, sizeof start, &size) || size <= ID_SIZE)
        return false;
    memcpy(out->id, start, ID_SIZE);
    return true;
}

static bool verify(const struct verifier *verifier, struct str text, const struct signature *signature,
                   struct err *err)
{
    AUTO(EVP_PKEY_free)
    EVP_PKEY *key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, verifier->key, NOTE_KEY_SIZE);
    AUTO(EVP_MD_CTX_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!key || !context || EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) != 1)
        return err_set(err, ERR_SYSTEM, "OpenSSL cannot check Ed25519 signatures");

    uint8_t bytes[ID_SIZE + NOTE_SIGNATURE_SIZE];
    size_t size;
    if (!base64_decode(signature->base64, bytes, sizeof bytes, &size) || size != sizeof bytes ||
        EVP_DigestVerify(context, bytes + ID_SIZE, NOTE_SIGNATURE_SIZE, (const uint8_t *)text.ptr,
                         text.len) != 1)
        return err_set(err, ERR_MISMATCH, "the signature by %s is bad", verifier->name);
    return true;
}

static const struct verifier *find_key(const struct signature *signature, const struct verifier keys[],
                                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_is(signature->name, keys[i].name) && memcmp(signature->id, keys[i].id, ID_SIZE) == 0)
            return &keys[i];
    return NULL;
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

bool note_open(struct str bytes, const struct verifier keys[], size_t count, struct note *out,
               struct err *err)
{
    struct note note = { 0 };
    struct str lines, line;
    if (bytes.len > NOTE_MAX)
        return err_set(err, ERR_INVALID, "not a signed note: it is over %zu bytes", NOTE_MAX);
    if (!is_note_text(bytes))
        return err_set(err, ERR_INVALID, "not a signed note: it has a control character or is not UTF-8");
    if (!split_at_last_empty_line(bytes, &note.text, &lines))
        return err_set(err, ERR_INVALID, "not a signed note: it has no signatures after an empty line");

    for (size_t seen = 0; str_next(&lines, '\n', &line); seen++) {
        struct signature signature;
        if (seen == NOTE_SIGNATURES_MAX)
            return err_set(err, ERR_INVALID, "the note has over %d signatures", NOTE_SIGNATURES_MAX);
        if (!read_signature(line, &signature))
            return err_set(err, ERR_INVALID, "not a signed note: signature %zu is malformed", seen + 1);
        const struct verifier *key = find_key(&signature, keys, count);
        if (!key)
            continue;
        if (!verify(key, note.text, &signature, err))
            return false;
        note.signed_by[note.signed_count++] = key;
    }
    if (!note.signed_count)
        return err_set(err, ERR_MISMATCH, "no signature is by a known key");
    *out = note;
    return true;
}
