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

static void emit_declared(struct buf *buf, const char *name, struct str value)
{
    emit_str(buf, name, value);
    emit_cstr(buf, "acknowledgement", "declared");
}

void emit_cyclonedx_licenses(struct buf *buf, struct str declared)
{
    declared = str_trim(declared);
    if (!declared.len)
        return;
    struct str id = spdx_find_id(declared);
    struct buf expression = BUF_ON_STACK(EXPRESSION_MAX);
    emit_array(buf, "licenses");
    emit_object(buf, NULL);
    if (!id.len && copy_expression(declared, &expression)) {
        emit_declared(buf, "expression", buf_text(&expression));
    } else {
        emit_object(buf, "license");
        emit_declared(buf, id.len ? "id" : "name", id.len ? id : declared);
        emit_object_end(buf);
    }
    emit_object_end(buf);
    emit_array_end(buf);
}
