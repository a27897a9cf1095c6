#include "audit/license.h"

#include "base/emit.h"
#include "model/spdx.h"

/* Longer text is taken as a name. */
#define EXPRESSION_MAX (2 * KIB)

/* ID, then perhaps "+", then perhaps WITH EXCEPTION. */
static bool copy_term(struct str *rest, struct buf *out)
{
    struct str word = spdx_next_token(rest);
    bool or_later = str_eat_suffix(&word, "+");
    struct str id = spdx_find_id(word);
    if (!id.len)
        return false;
    buf_add(out, id);
    if (or_later)
        buf_addc(out, '+');
    if (!spdx_eat_token(rest, "WITH"))
        return true;
    struct str exception = spdx_find_exception(spdx_next_token(rest));
    buf_addf(out, " WITH " STR_FMT, STR_ARG(exception));
    return exception.len > 0;
}

/* Copies a well-formed expression, with its ids as the list spells them. */
static bool copy_expression(struct str rest, struct buf *out)
{
    for (size_t depth = 0; !out->failure;) {
        for (; spdx_eat_token(&rest, "("); depth++)
            buf_addc(out, '(');
        if (!copy_term(&rest, out))
            return false;
        for (; depth && spdx_eat_token(&rest, ")"); depth--)
            buf_addc(out, ')');
        struct str joiner = spdx_next_token(&rest);
        if (!str_is(joiner, "AND") && !str_is(joiner, "OR"))
            return !joiner.len && !depth && !out->failure;
        buf_addf(out, " " STR_FMT " ", STR_ARG(joiner));
    }
    return false;
}

/* An expression's text is in the buffer. */
static struct license sort_license(struct str declared, struct buf *expression)
{
    declared = str_trim(declared);
    struct str id = spdx_find_id(declared);
    if (id.len)
        return (struct license){ LICENSE_IS_ID, id };
    return copy_expression(declared, expression)
               ? (struct license){ LICENSE_IS_EXPRESSION, buf_text(expression) }
               : (struct license){ LICENSE_IS_NAME, declared };
}

bool license_read(struct arena *arena, struct str declared, struct license *out, struct err *err)
{
    struct buf expression = BUF_ON_STACK(EXPRESSION_MAX);
    *out = sort_license(declared, &expression);
    return out->form != LICENSE_IS_EXPRESSION || arena_copy(arena, out->text, &out->text, err);
}

/* Ids that spdx-tools 0.8 refuses, mostly because they are newer than its list. */
static const char *const refused_ids[] = {
    "Advanced-Cryptics-Dictionary",
    "ALGLIB-Documentation",
    "BOLA-1.1",
    "BSD-3-Clause-Tso",
    "BSD-Mark-Modifications",
    "Buddy",
    "CAPEC-tou",
    "eCos-2.0",
    "ESA-PL-permissive-2.4",
    "ESA-PL-strong-copyleft-2.4",
    "ESA-PL-weak-copyleft-2.4",
    "GPL-2.0-with-autoconf-exception",
    "GPL-2.0-with-bison-exception",
    "GPL-2.0-with-classpath-exception",
    "GPL-2.0-with-font-exception",
    "GPL-2.0-with-GCC-exception",
    "GPL-3.0-with-autoconf-exception",
    "GPL-3.0-with-GCC-exception",
    "HPND-sell-variant-critical-systems",
    "HPND-SMC",
    "hyphen-bulgarian",
    "ISO-permission",
    "MIT-STK",
    "MMPL-1.0.1",
    "MPL-2.0-no-copyleft-exception",
    "NIST-PD-TNT",
    "OpenMDW-1.0",
    "OSC-1.0",
    "OSSP",
    "ParaType-Free-Font-1.3",
    "SGMLUG-PM",
    "TekHVC",
    "UnRAR",
    "Vixie-Cron",
    "WordNet",
    "WTFNMFPL",
    "X11-no-permit-persons",
};

static bool is_refused(struct str token)
{
    static const char *const with_plus[] = { "GPL-1.0+",  "GPL-2.0+",  "GPL-3.0+",
                                             "LGPL-2.0+", "LGPL-2.1+", "LGPL-3.0+" };
    return str_ends(token, "+") ? !str_is_any(token, with_plus, COUNT(with_plus))
                                : str_is_any(token, refused_ids, COUNT(refused_ids));
}

bool license_suits_spdx(struct license license)
{
    for (struct str token; (token = spdx_next_token(&license.text)).len;)
        if (is_refused(token))
            return false;
    return license.form != LICENSE_IS_NAME;
}

static void emit_declared(struct buf *buf, const char *name, struct str value)
{
    emit_str(buf, name, value);
    emit_cstr(buf, "acknowledgement", "declared");
}

void emit_cyclonedx_license(struct buf *buf, struct license license)
{
    if (!license.text.len)
        return;
    emit_array(buf, "licenses");
    emit_object(buf, NULL);
    if (license.form == LICENSE_IS_EXPRESSION) {
        emit_declared(buf, "expression", license.text);
    } else {
        emit_object(buf, "license");
        emit_declared(buf, license.form == LICENSE_IS_ID ? "id" : "name", license.text);
        emit_object_end(buf);
    }
    emit_object_end(buf);
    emit_array_end(buf);
}

void emit_cyclonedx_licenses(struct buf *buf, struct str declared)
{
    struct buf expression = BUF_ON_STACK(EXPRESSION_MAX);
    emit_cyclonedx_license(buf, sort_license(declared, &expression));
}
