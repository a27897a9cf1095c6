#include "trust/certificate.h"

bool asn1_time_ms(const ASN1_TIME *time, int64_t *ms)
{
    struct tm parts;
    if (!time || !ASN1_TIME_to_tm(time, &parts))
        return false;
    struct str whole, fraction = STR_NONE;
    str_cut(asn1_bytes(time), '.', &whole, &fraction);
    fraction = str_eat_while(&fraction, ascii_is_digit);
    *ms = timegm(&parts);
    for (size_t i = 0; i < 3; i++)
        *ms = *ms * 10 + (i < fraction.len ? fraction.ptr[i] - '0' : 0);
    return true;
}

struct str asn1_bytes(const ASN1_STRING *string)
{
    return (struct str){ (const char *)ASN1_STRING_get0_data(string), (size_t)ASN1_STRING_length(string) };
}

struct name_text name_text(const X509_NAME *name)
{
    struct name_text out = { "" };
    X509_NAME_oneline(name, out.text, sizeof out.text);
    return out;
}

X509 *certificate_parse(struct str der, struct window *valid, struct err *err)
{
    if (der.len > CERTIFICATE_MAX) {
        err_set(err, ERR_INVALID, "the certificate is over %zu bytes", CERTIFICATE_MAX);
        return NULL;
    }
    const uint8_t *at = (const uint8_t *)der.ptr;
    AUTO(X509_free) X509 *certificate = d2i_X509(NULL, &at, (long)der.len);
    if (!certificate || (const char *)at != der.ptr + der.len ||
        X509_get_extension_flags(certificate) & EXFLAG_INVALID ||
        !asn1_time_ms(X509_get0_notBefore(certificate), &valid->start_ms) ||
        !asn1_time_ms(X509_get0_notAfter(certificate), &valid->end_ms)) {
        err_set(err, ERR_INVALID, "the certificate is malformed");
        return NULL;
    }
    return key_check(X509_get0_pubkey(certificate), err) ? TAKE(certificate) : NULL;
}

bool certificate_is_for(X509 *certificate, uint32_t usage)
{
    return X509_get_extension_flags(certificate) & EXFLAG_XKUSAGE &&
           X509_get_extended_key_usage(certificate) & usage &&
           X509_get_key_usage(certificate) & (KU_DIGITAL_SIGNATURE | KU_NON_REPUDIATION);
}
