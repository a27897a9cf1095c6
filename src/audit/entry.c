#include "audit/entry.h"

#include "base/merkle.h"
#include "base/scan.h"

static bool is_quoted(struct str value, struct str text)
{
    return text.len ? value.len == text.len + 2 && str_eq(str_head(str_skip(value, 1), text.len), text)
                    : !value.len;
}

static bool is_number(struct str value, int64_t expected)
{
    int64_t number = 0;
    return (!value.len || scan_int(value, &number)) && number == expected;
}

bool entry_check_row(const struct log_row *row, struct sha256 *leaf, struct err *err)
{
    return entry_check_and_read(row, leaf, &(struct entry_digests){ 0 }, err);
}

bool entry_check_and_read(const struct log_row *row, struct sha256 *leaf, struct entry_digests *out,
                          struct err *err)
{
    *leaf = merkle_leaf(row->entry);
    if (!str_eq(row->leaf, sha256_bytes(leaf)))
        return err_set(err, ERR_MISMATCH, "it was changed");
    struct str index, kind, sandbox, seq;
    const struct scan_field fields[] = {
        { "index", &index },        { "kind", &kind },
        { "sandbox", &sandbox },    { "seq", &seq },
        { "record", &out->record }, { "inspection", &out->inspection },
        { "policy", &out->policy }, { "sha256", &out->sha256 },
    };
    scan_fields(row->entry, fields, COUNT(fields));
    *out = (struct entry_digests){ entry_digest(out->record), entry_digest(out->inspection),
                                   entry_digest(out->policy), entry_digest(out->sha256) };
    if (!is_number(index, row->index))
        return err_set(err, ERR_MISMATCH, "it was moved from index " STR_FMT, STR_ARG(index));
    return (is_quoted(kind, row->kind) && is_quoted(sandbox, row->sandbox) && is_number(seq, row->seq)) ||
           err_set(err, ERR_MISMATCH, "it is filed under another sandbox, kind or number than it states");
}
