#include "audit/license.h"

#include "base/embedded.h"
#include "base/emit.h"

/* Longer text is taken as a name. */
#define EXPRESSION_MAX (2 * KIB)

extern const struct embedded_file license_lists[];

/* The list's own spelling of an id, or nothing. */
static struct str find_id(struct str word, bool exception)
{
    struct str line;
    for (struct str rest = license_lists[0].text; str_next(&rest, '\n', &line);)
        if (!str_starts(line, "#") && str_eat(&line, "WITH ") == exception && str_eq_nocase(line, word))
            return line;
    return STR_NONE;
}

static bool is_word_part(char c)
{
    return !ascii_is_space(c) && c != '(' && c != ')';
}

/* The next word or parenthesis; empty at the end. */
static struct str next_token(struct str *rest)
{
    str_eat_while(rest, ascii_is_space);
    struct str token = str_eat_while(rest, is_word_part);
    if (!token.len) {
        token = str_head(*rest, 1);
        *rest = str_skip(*rest, 1);
    }
    return token;
}

static bool eat_token(struct str *rest, const char *token)
{
    struct str after = *rest;
    if (!str_is(next_token(&after), token))
        return false;
    *rest = after;
    return true;
}

/* ID, then perhaps "+", then perhaps WITH EXCEPTION. */
static bool copy_term(struct str *rest, struct buf *out)
{
    struct str word = next_token(rest);
    bool or_later = str_eat_suffix(&word, "+");
    struct str id = find_id(word, false);
    if (!id.len)
        return false;
    buf_add(out, id);
    if (or_later)
        buf_addc(out, '+');
    if (!eat_token(rest, "WITH"))
        return true;
    struct str exception = find_id(next_token(rest), true);
    buf_addf(out, " WITH " STR_FMT, STR_ARG(exception));
    return exception.len > 0;
}

/* Copies a well-formed expression, with its ids as the list spells them. */
static bool copy_expression(struct str rest, struct buf *out)
{
    for (size_t depth = 0; !out->failure;) {
        for (; eat_token(&rest, "("); depth++)
            buf_addc(out, '(');
        if (!copy_term(&rest, out))
            return false;
        for (; depth && eat_token(&rest, ")"); depth--)
            buf_addc(out, ')');
        struct str joiner = next_token(&rest);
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
    struct str id = find_id(declared, false);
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
