#include "trust/identity.h"

#include "model/source.h"

/* 1.3.6.1.4.1.57264.1, under which Fulcio numbers its extensions. */
#define FULCIO_ARC "\x2b\x06\x01\x04\x01\x83\xbf\x30\x01"

enum claim {
    CLAIM_OLD_ISSUER = 1,
    CLAIM_OLD_COMMIT = 3,
    CLAIM_OLD_REPOSITORY = 5,
    CLAIM_OLD_REF = 6,
    CLAIM_OTHER_NAME = 7, /* those before it are raw text, and those after it DER */
    CLAIM_ISSUER = 8,
    CLAIM_REPOSITORY = 12,
    CLAIM_COMMIT = 13,
    CLAIM_REF = 14,
    CLAIM_REPOSITORY_ID = 15,
    CLAIM_BUILD_CONFIG = 18,
    CLAIM_COUNT,
};

DEFINE_AUTO(ASN1_UTF8STRING *, ASN1_UTF8STRING_free);
DEFINE_AUTO(GENERAL_NAMES *, GENERAL_NAMES_free);

/* 0 for any other object. */
static unsigned claim_number(const ASN1_OBJECT *object)
{
    struct str oid = { (const char *)OBJ_get0_data(object), OBJ_length(object) };
    return str_eat(&oid, FULCIO_ARC) && oid.len == 1 && (uint8_t)*oid.ptr < CLAIM_COUNT ? (uint8_t)*oid.ptr
                                                                                        : 0;
}

static bool read_claim(struct arena *arena, unsigned number, struct str value, struct str *out,
                       struct err *err)
{
    if (number <= CLAIM_OTHER_NAME)
        return arena_copy(arena, value, out, err);
    const uint8_t *at = (const uint8_t *)value.ptr;
    AUTO(ASN1_UTF8STRING_free) ASN1_UTF8STRING *text = d2i_ASN1_UTF8STRING(NULL, &at, (long)value.len);
    if (!text || (const char *)at != value.ptr + value.len)
        return err_set(err, ERR_INVALID, "the certificate's extension %u is malformed", number);
    return arena_copy(arena, asn1_bytes(text), out, err);
}

static bool read_claims(struct arena *arena, const X509 *certificate, struct str claims[], struct err *err)
{
    for (int i = 0; i < X509_get_ext_count(certificate); i++) {
        X509_EXTENSION *extension = X509_get_ext(certificate, i);
        unsigned number = claim_number(X509_EXTENSION_get_object(extension));
        if (number && claims[number].ptr)
            return err_set(err, ERR_INVALID, "the certificate repeats its extension %u", number);
        if (number &&
            !read_claim(arena, number, asn1_bytes(X509_EXTENSION_get_data(extension)), &claims[number], err))
            return false;
    }
    return true;
}

static const ASN1_STRING *text_of_name(const GENERAL_NAME *name)
{
    if (name->type == GEN_URI || name->type == GEN_EMAIL)
        return name->d.ia5;
    const OTHERNAME *other = name->type == GEN_OTHERNAME ? name->d.otherName : NULL;
    return other && claim_number(other->type_id) == CLAIM_OTHER_NAME &&
                   other->value->type == V_ASN1_UTF8STRING
               ? other->value->value.utf8string
               : NULL;
}

static bool read_name(struct arena *arena, const X509 *certificate, struct str *out, struct err *err)
{
    AUTO(GENERAL_NAMES_free)
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        const ASN1_STRING *text = text_of_name(sk_GENERAL_NAME_value(names, i));
        if (text)
            return arena_copy(arena, asn1_bytes(text), out, err);
    }
    return err_set(err, ERR_INVALID, "the certificate names no identity");
}

static struct str either(struct str preferred, struct str other)
{
    return preferred.len ? preferred : other;
}

/* Older certificates have only "owner/name", on the forge that the issuer speaks for, or only their workflow.
 */
static bool read_repository(struct arena *arena, const struct str claims[], const struct builder *builder,
                            struct str *url, struct err *err)
{
    struct str forge = issuer_forge(builder->issuer), source;
    *url = claims[CLAIM_REPOSITORY];
    if (url->len || !forge.len)
        return true;
    if (claims[CLAIM_OLD_REPOSITORY].len)
        return arena_printf(arena, url, err, "https://" STR_FMT "/" STR_FMT, STR_ARG(forge),
                            STR_ARG(claims[CLAIM_OLD_REPOSITORY]));
    return source_normalize(arena, builder->identity, &source, err) &&
           (!str_eq(str_before(source, '/'), forge) ||
            arena_printf(arena, url, err, "https://" STR_FMT, STR_ARG(source)));
}

/* Both a path and a ref may hold an "@", so the ref that the certificate states is tried first. */
static struct str without_ref(struct str url, const struct builder *builder)
{
    const struct str refs[] = { builder->ref, builder->commit };
    for (size_t i = 0; i < COUNT(refs); i++) {
        struct str head = str_head(url, url.len - MIN(url.len, refs[i].len));
        if (str_eq(str_skip(url, head.len), refs[i]) && str_eat_suffix(&head, "@"))
            return head;
    }
    return str_before(url, '@');
}

/* A workflow of another repository stays a URL, so that it never passes for a file of this one. */
static struct str workflow_path(struct str url, const struct identity *identity)
{
    struct str repository = identity->repository_url, file = without_ref(url, &identity->builder);
    struct str path = str_skip(file, repository.len);
    if (!repository.len || !str_starts(file, "https://"))
        return STR_NONE;
    if (!str_eq_nocase(str_head(file, repository.len), repository))
        return file;
    return str_eat(&path, "//") || str_eat(&path, "/") ? path : file;
}

bool identity_read(struct arena *arena, const X509 *certificate, struct identity *out, struct err *err)
{
    struct str claims[CLAIM_COUNT] = { 0 };
    struct builder *builder = &out->builder;
    if (!read_claims(arena, certificate, claims, err) ||
        !read_name(arena, certificate, &builder->identity, err))
        return false;
    builder->issuer = either(claims[CLAIM_ISSUER], claims[CLAIM_OLD_ISSUER]);
    builder->ref = either(claims[CLAIM_REF], claims[CLAIM_OLD_REF]);
    builder->commit = either(claims[CLAIM_COMMIT], claims[CLAIM_OLD_COMMIT]);
    builder->source_id = claims[CLAIM_REPOSITORY_ID];
    if (!read_repository(arena, claims, builder, &out->repository_url, err))
        return false;
    builder->workflow = workflow_path(either(claims[CLAIM_BUILD_CONFIG], builder->identity), out);
    return source_normalize(arena, out->repository_url, &builder->source, err);
}
