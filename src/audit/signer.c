#include "audit/signer.h"

#include "base/fs.h"
#include "base/hash.h"

#include <fcntl.h>
#include <limits.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <sys/stat.h>

#define KEY_FILE_MAX KIB
#define KEY_FILE_PREFIX "PRIVATE+KEY+"
#define NAME_PREFIX "sandgate/"
#define NAME_RANDOM_BYTES 8

DEFINE_AUTO(EVP_PKEY *, EVP_PKEY_free);
DEFINE_AUTO(EVP_MD_CTX *, EVP_MD_CTX_free);

struct signer {
    struct verifier verifier;
    EVP_PKEY *key;
};

/* Everything outside OpenSSL that holds the private key, so that one wipe clears it. */
struct secret {
    char file[KEY_FILE_MAX];
    struct verifier fields; /* `key` is the private seed */
};

static void wipe_p(struct secret *secret)
{
    explicit_bzero(secret, sizeof *secret);
}

/* The key pair that grows from a seed. */
static EVP_PKEY *derive_key(const struct secret *secret, struct verifier *verifier, struct err *err)
{
    AUTO(EVP_PKEY_free)
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, secret->fields.key, NOTE_KEY_SIZE);
    size_t size = NOTE_KEY_SIZE;
    if (!key || EVP_PKEY_get_raw_public_key(key, verifier->key, &size) != 1) {
        err_set(err, ERR_SYSTEM, "OpenSSL cannot make an Ed25519 key");
        return NULL;
    }
    memcpy(verifier->name, secret->fields.name, sizeof verifier->name);
    verifier_derive_id(verifier);
    return TAKE(key);
}

static bool make_parent(const char *path, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(PATH_MAX, err);
    const char *parent = arena ? path_parent(arena, path, err) : NULL;
    return parent && fs_make_dirs(parent, 0700, err);
}

struct signer *signer_generate(const char *name, struct err *err)
{
    AUTO(signer_free) struct signer *signer = calloc(1, sizeof *signer);
    if (!signer) {
        err_no_memory(err);
        return NULL;
    }
    AUTO(wipe) struct secret secret = { 0 };
    struct buf copy = buf_fixed(secret.fields.name, sizeof secret.fields.name);
    buf_adds(&copy, name);
    random_fill(secret.fields.key, NOTE_KEY_SIZE);
    signer->key = derive_key(&secret, &signer->verifier, err);
    return signer->key ? TAKE(signer) : NULL;
}

/* The text of the key's file, which lives in `secret`. */
static bool write_out(const struct signer *signer, struct secret *secret, struct str *text, struct err *err)
{
    size_t size = NOTE_KEY_SIZE;
    secret->fields = signer->verifier;
    if (EVP_PKEY_get_raw_private_key(signer->key, secret->fields.key, &size) != 1)
        return err_set(err, ERR_SYSTEM, "OpenSSL cannot write out an Ed25519 key");
    struct buf file = buf_fixed(secret->file, sizeof secret->file);
    buf_adds(&file, KEY_FILE_PREFIX);
    buf_add_verifier(&file, &secret->fields);
    buf_addc(&file, '\n');
    return buf_finish(&file, text, err);
}

bool signer_save(const struct signer *signer, const char *path, const char *model, struct err *err)
{
    AUTO(wipe) struct secret secret = { 0 };
    struct str text = STR_NONE;
    return write_out(signer, &secret, &text, err) &&
           (model ? fs_replace_like(path, text, model, err) : fs_replace(path, text, 0600, err));
}

/* If another process gets there first, its key stays. */
static bool create_key_file(const char *path, struct err *err)
{
    struct buf name = BUF_ON_STACK(64);
    buf_adds(&name, NAME_PREFIX);
    buf_add_random_hex(&name, NAME_RANDOM_BYTES);
    AUTO(signer_free) struct signer *signer = signer_generate(name.ptr, err);
    AUTO(wipe) struct secret secret = { 0 };
    struct str text = STR_NONE;
    bool created;
    return signer && write_out(signer, &secret, &text, err) && make_parent(path, err) &&
           fs_create(path, text, 0600, &created, err);
}

/* Undoes what an editor may do to a line of ASCII. It works in place, as text_from_file would leave copies.
 */
static struct str plain_line(char *bytes, size_t size)
{
    struct str text = { bytes, size };
    if (str_eat(&text, "\xff\xfe") || str_eat(&text, "\xfe\xff")) {
        size_t len = 0;
        for (size_t i = 0; i < text.len; i++)
            if (text.ptr[i])
                bytes[len++] = text.ptr[i];
        text = (struct str){ bytes, len };
    }
    str_eat(&text, "\xef\xbb\xbf");
    return str_trim(text);
}

static bool not_a_key(const char *path, struct err *err)
{
    return err_set(err, ERR_INVALID,
                   "%s: not an Ed25519 signing key of the form " KEY_FILE_PREFIX "NAME+ID+KEY", path);
}

static bool read_key_file(const char *path, struct secret *secret, struct err *err)
{
    AUTO(fd_close) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return err_errno(err, "%s", path);
    if (!S_ISREG(status.st_mode) || status.st_size > (off_t)KEY_FILE_MAX)
        return not_a_key(path, err);
    /* The group may read, since that is how orchestrators hand a secret to a service. */
    if (status.st_mode & (S_IWGRP | S_IROTH | S_IWOTH))
        return err_set(err, ERR_INVALID,
                       "the signing key is open to other users (mode %04o); run: chmod 600 %s",
                       status.st_mode & 0777, path);
    if (!fd_read_at(fd, 0, secret->file, (size_t)status.st_size, err))
        return err_wrap(err, "%s", path);
    struct str text = plain_line(secret->file, (size_t)status.st_size);
    return (str_eat(&text, KEY_FILE_PREFIX) && verifier_read_fields(text, &secret->fields)) ||
           not_a_key(path, err);
}

static bool load(struct signer *signer, const char *path, struct err *err)
{
    AUTO(wipe) struct secret secret = { 0 };
    if (!read_key_file(path, &secret, err))
        return false;
    signer->key = derive_key(&secret, &signer->verifier, err);
    if (!signer->key)
        return false;
    if (memcmp(signer->verifier.id, secret.fields.id, sizeof secret.fields.id) != 0)
        return err_set(err, ERR_INVALID, "%s: the signing key is damaged: its id does not belong to it",
                       path);
    return true;
}

struct signer *signer_open(const char *path, bool create, struct err *err)
{
    if (create && !fs_exists(path) && !create_key_file(path, err))
        return NULL;
    AUTO(signer_free) struct signer *signer = calloc(1, sizeof *signer);
    if (!signer) {
        err_no_memory(err);
        return NULL;
    }
    return load(signer, path, err) ? TAKE(signer) : NULL;
}

void signer_free(struct signer *signer)
{
    if (signer)
        EVP_PKEY_free(signer->key); /* which wipes it */
    free(signer);
}

const struct verifier *signer_verifier(const struct signer *signer)
{
    return &signer->verifier;
}

bool signer_sign(const struct signer *signer, struct str text, uint8_t signature[NOTE_SIGNATURE_SIZE],
                 struct err *err)
{
    AUTO(EVP_MD_CTX_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
    size_t size = NOTE_SIGNATURE_SIZE;
    if (!context || EVP_DigestSignInit(context, NULL, NULL, NULL, signer->key) != 1 ||
        EVP_DigestSign(context, signature, &size, (const uint8_t *)text.ptr, text.len) != 1)
        return err_set(err, ERR_SYSTEM, "OpenSSL cannot sign with Ed25519");
    return true;
}
