#include "http/ca_issue.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/hash.h"

#include <openssl/x509v3.h>

#define ROOT_LIFE_MS (3650 * DAY_MS)
#define LEAF_LIFE_MS (7 * DAY_MS)
#define BACKDATED_MS (2 * DAY_MS) /* for a sandbox whose clock is behind */
#define KEY_ID_SIZE 20
#define NAMED_ID_SIZE 6
#define SERIAL_SIZE 16
#define HOST_MAX 253
/* Through a proxy, npm checks the certificate of an IP address against this name. */
#define ADDRESS_STAND_IN "localhost"

DEFINE_AUTO(AUTHORITY_KEYID *, AUTHORITY_KEYID_free);
DEFINE_AUTO(ASN1_STRING *, ASN1_STRING_free);
DEFINE_AUTO(GENERAL_NAME *, GENERAL_NAME_free);
DEFINE_AUTO(GENERAL_NAMES *, GENERAL_NAMES_free);
DEFINE_AUTO(GENERAL_SUBTREE *, GENERAL_SUBTREE_free);
DEFINE_AUTO(NAME_CONSTRAINTS *, NAME_CONSTRAINTS_free);
DEFINE_AUTO(X509_EXTENSION *, X509_EXTENSION_free);

/* The static functions here fail only for want of memory, and say no more than that they did. */

static ASN1_STRING *asn1_string(int type, struct str bytes)
{
    AUTO(ASN1_STRING_free) ASN1_STRING *string = ASN1_STRING_type_new(type);
    return string && ASN1_STRING_set(string, bytes.ptr, (int)bytes.len) ? TAKE(string) : NULL;
}

static ASN1_OCTET_STRING *key_id(const EVP_PKEY *key)
{
    unsigned char *der = NULL;
    int size = i2d_PUBKEY(key, &der);
    if (size <= 0)
        return NULL;
    struct sha256 digest = sha256_of((struct str){ (const char *)der, (size_t)size });
    OPENSSL_free(der);
    return asn1_string(V_ASN1_OCTET_STRING, str_head(sha256_bytes(&digest), KEY_ID_SIZE));
}

/* A leaf has no common name: GnuTLS would take that for a host, and hold it to the constraints. */
static bool set_name(X509_NAME *name, bool of_root, const ASN1_OCTET_STRING *ca_id)
{
    struct buf text = BUF_ON_STACK(64);
    buf_adds(&text, of_root ? "Sandgate CA " : "Sandgate ");
    buf_add_hex(&text, ca_id->data, NAMED_ID_SIZE);
    return X509_NAME_add_entry_by_NID(name, of_root ? NID_commonName : NID_organizationName, MBSTRING_UTF8,
                                      (unsigned char *)text.ptr, -1, -1, 0);
}

static bool set_identity(X509 *certificate, EVP_PKEY *ca_key, EVP_PKEY *key)
{
    AUTO(ASN1_STRING_free) ASN1_OCTET_STRING *id = key_id(key);
    AUTO(AUTHORITY_KEYID_free) AUTHORITY_KEYID *issuer = AUTHORITY_KEYID_new();
    return id && issuer && (issuer->keyid = key_id(ca_key)) && X509_set_pubkey(certificate, key) &&
           set_name(X509_get_issuer_name(certificate), true, issuer->keyid) &&
           set_name(X509_get_subject_name(certificate), key == ca_key, issuer->keyid) &&
           X509_add1_ext_i2d(certificate, NID_subject_key_identifier, id, false, X509V3_ADD_APPEND) == 1 &&
           X509_add1_ext_i2d(certificate, NID_authority_key_identifier, issuer, false, X509V3_ADD_APPEND) ==
               1;
}

static bool add_extension(X509 *certificate, int nid, const char *value)
{
    AUTO(X509_EXTENSION_free) X509_EXTENSION *extension = X509V3_EXT_nconf_nid(NULL, NULL, nid, value);
    return extension && X509_add_ext(certificate, extension, -1);
}

static bool fill(X509 *certificate, EVP_PKEY *ca_key, EVP_PKEY *key, int64_t now_ms, int64_t life_ms)
{
    unsigned char serial[SERIAL_SIZE] = { 1 };
    random_fill(serial + 1, sizeof serial - 1);
    return X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_STRING_set(X509_get_serialNumber(certificate), serial, sizeof serial) &&
           ASN1_TIME_set(X509_getm_notBefore(certificate), (now_ms - BACKDATED_MS) / SECOND_MS) &&
           ASN1_TIME_set(X509_getm_notAfter(certificate), (now_ms + life_ms) / SECOND_MS) &&
           set_identity(certificate, ca_key, key) &&
           add_extension(certificate, NID_ext_key_usage, "serverAuth");
}

static bool set_general_name(GENERAL_NAME *name, int kind, struct str bytes)
{
    ASN1_STRING *value = asn1_string(kind == GEN_DNS ? V_ASN1_IA5STRING : V_ASN1_OCTET_STRING, bytes);
    if (value)
        GENERAL_NAME_set0_value(name, kind, value);
    return value;
}

static bool add_subtree(STACK_OF(GENERAL_SUBTREE) * *subtrees, int kind, struct str bytes)
{
    AUTO(GENERAL_SUBTREE_free) GENERAL_SUBTREE *subtree = GENERAL_SUBTREE_new();
    if (!subtree || !set_general_name(subtree->base, kind, bytes) ||
        (!*subtrees && !(*subtrees = sk_GENERAL_SUBTREE_new_null())) ||
        !sk_GENERAL_SUBTREE_push(*subtrees, subtree))
        return false;
    return TAKE(subtree);
}

/* An address and its mask, which is all ones or all zeros. */
static bool add_range(STACK_OF(GENERAL_SUBTREE) * *subtrees, struct ip_bytes ip, bool is_exact)
{
    char range[2 * sizeof ip.bytes];
    memcpy(range, ip.bytes, ip.size);
    memset(range + ip.size, is_exact ? 0xff : 0, ip.size);
    return add_subtree(subtrees, GEN_IPADD, (struct str){ range, 2 * ip.size });
}

/* A permitted name takes in all below it. Those are excluded again, unless another host is among them. */
static bool permit_name(NAME_CONSTRAINTS *constraints, struct str name, const str_list *hosts)
{
    struct buf below = BUF_ON_STACK(HOST_MAX + 1);
    buf_addf(&below, "." STR_FMT, STR_ARG(name));
    bool has_host_below = false;
    for (size_t i = 0; i < hosts->count; i++)
        has_host_below = has_host_below || str_ends(hosts->items[i], below.ptr);
    return add_subtree(&constraints->permittedSubtrees, GEN_DNS, name) &&
           (has_host_below || add_subtree(&constraints->excludedSubtrees, GEN_DNS, buf_text(&below)));
}

/* A kind of name that the constraints do not mention is unconstrained. */
static bool constrain(X509 *root, const str_list *hosts)
{
    AUTO(NAME_CONSTRAINTS_free) NAME_CONSTRAINTS *constraints = NAME_CONSTRAINTS_new();
    bool ok = constraints, has_name = false, has_address = false, has_stand_in = false;
    for (size_t i = 0; ok && i < hosts->count; i++) {
        struct ip_bytes ip = tls_ip_of(hosts->items[i]);
        *(ip.size ? &has_address : &has_name) = true;
        has_stand_in = has_stand_in || str_is(hosts->items[i], ADDRESS_STAND_IN);
        ok = ip.size ? add_range(&constraints->permittedSubtrees, ip, true)
                     : permit_name(constraints, hosts->items[i], hosts);
    }
    return ok && (!has_address || has_stand_in || permit_name(constraints, STR(ADDRESS_STAND_IN), hosts)) &&
           (has_name || has_address || add_subtree(&constraints->excludedSubtrees, GEN_DNS, STR(""))) &&
           (has_address || (add_range(&constraints->excludedSubtrees, tls_ip_of(STR("0.0.0.0")), false) &&
                            add_range(&constraints->excludedSubtrees, tls_ip_of(STR("::")), false))) &&
           X509_add1_ext_i2d(root, NID_name_constraints, constraints, true, X509V3_ADD_APPEND) == 1;
}

static bool add_name(GENERAL_NAMES *names, int type, struct str value)
{
    AUTO(GENERAL_NAME_free) GENERAL_NAME *name = GENERAL_NAME_new();
    return name && set_general_name(name, type, value) && sk_GENERAL_NAME_push(names, name) && TAKE(name);
}

static bool name_host(X509 *leaf, struct str host)
{
    struct ip_bytes ip = tls_ip_of(host);
    struct str address = { (const char *)ip.bytes, ip.size };
    AUTO(GENERAL_NAMES_free) GENERAL_NAMES *names = GENERAL_NAMES_new();
    return names && (!ip.size || add_name(names, GEN_IPADD, address)) &&
           add_name(names, GEN_DNS, ip.size ? STR(ADDRESS_STAND_IN) : host) &&
           X509_add1_ext_i2d(leaf, NID_subject_alt_name, names, false, X509V3_ADD_APPEND) == 1;
}

X509 *ca_issue_root(EVP_PKEY *ca_key, const str_list *hosts, int64_t now_ms, struct err *err)
{
    AUTO(X509_free) X509 *root = X509_new();
    if (root && fill(root, ca_key, ca_key, now_ms, ROOT_LIFE_MS) &&
        add_extension(root, NID_basic_constraints, "critical,CA:TRUE,pathlen:0") &&
        add_extension(root, NID_key_usage, "critical,keyCertSign,cRLSign") && constrain(root, hosts) &&
        X509_sign(root, ca_key, EVP_sha256()))
        return TAKE(root);
    tls_fail(err, ERR_SYSTEM, "OpenSSL cannot issue its certificate");
    return NULL;
}

X509 *ca_issue_leaf(EVP_PKEY *ca_key, EVP_PKEY *key, struct str host, int64_t now_ms, struct err *err)
{
    AUTO(X509_free) X509 *leaf = X509_new();
    if (leaf && fill(leaf, ca_key, key, now_ms, LEAF_LIFE_MS) &&
        add_extension(leaf, NID_basic_constraints, "critical,CA:FALSE") &&
        add_extension(leaf, NID_key_usage, "critical,digitalSignature") && name_host(leaf, host) &&
        X509_sign(leaf, ca_key, EVP_sha256()))
        return TAKE(leaf);
    tls_fail(err, ERR_SYSTEM, "OpenSSL cannot issue a certificate");
    return NULL;
}
