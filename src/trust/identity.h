/* Who holds a signing certificate, by its alternative name and Fulcio's extensions. */
#pragma once

#include "model/provenance.h"
#include "model/source.h"
#include "trust/certificate.h"

struct identity {
    struct builder builder;
    struct str repository_url; /* as the certificate has it; may be empty */
};

/* The texts are copied. */
MUST_CHECK bool identity_read(struct arena *, const X509 *, struct identity *out, struct err *);
