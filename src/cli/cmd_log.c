#include "audit/verify.h"
#include "base/emit.h"
#include "base/encoding.h"
#include "base/fs.h"
#include "base/scan.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/folder.h"
#include "cli/terminal.h"
#include "store/sandbox_rows.h"

#include <inttypes.h>
#include <unistd.h>

#define PAGE_ENTRIES 1000 /* a reader that is held up by a pager must not hold the database */
#define KIND_WIDTH 9

static enum tone tone_of(struct str kind)
{
    if (str_is(kind, "deliver"))
        return TONE_GOOD;
    if (str_is(kind, "refuse") || str_is(kind, "deny"))
        return TONE_BAD;
    return str_is(kind, "hold") || str_is(kind, "freeze") ? TONE_WARNING : TONE_PLAIN;
}

static void add_entry_line(struct buf *out, const struct log_row *row)
{
    static const char *const shown[] = {
        "package",    "rule",   "offered", "flags",  "would_refuse", "profile", "owner",     "until",
        "components", "reason", "change",  "source", "added",        "updated", "withdrawn",
    };
    static const char *const shown_of_order[] = { "line", "profile", "by", "order", "reason" };
    bool is_order = scan_get(row->entry, "line").len > 0;
    struct str time = scan_get(row->entry, "time");
    buf_addf(out, "%6" PRId64 "  ", row->index);
    buf_add_printable(out, str_before(str_skip(time, 1), '"'));
    buf_adds(out, "  ");
    terminal_add(out, STDOUT_FILENO, tone_of(row->kind), row->kind, MAX(KIND_WIDTH, row->kind.len + 1));
    buf_add_printable(out, row->sandbox.len ? row->sandbox : STR("-"));
    struct scan_member member;
    for (struct scan scan = scan_object(row->entry); scan_member(&scan, &member);) {
        if (is_order ? str_is_any(member.name, shown_of_order, COUNT(shown_of_order))
                     : str_is_any(member.name, shown, COUNT(shown))) {
            buf_addf(out, "  " STR_FMT "=", STR_ARG(member.name));
            if (!str_contains(member.value, " ") && str_eat(&member.value, "\""))
                str_eat_suffix(&member.value, "\"");
            buf_add_printable(out, member.value);
        }
    }
}

/* Moves `last` on to the last index that it added. */
static bool add_page(struct invocation *invocation, struct store *store, struct str id, int64_t *last,
                     struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct sandbox sandbox;
    if (!loan.db ||
        (id.ptr && *last == LOG_START && !sandbox_rows_by_id(loan.db, invocation->arena, id, &sandbox, err)))
        return false;
    AUTO(rows_close) struct rows rows = log_rows_select(loan.db, id, *last, PAGE_ENTRIES);
    for (struct log_row row; log_rows_next(&rows, &row); *last = row.index) {
        if (invocation->json)
            buf_add(&invocation->out, row.entry);
        else
            add_entry_line(&invocation->out, &row);
        buf_addc(&invocation->out, '\n');
    }
    return rows_ok(&rows, err);
}

static bool show(struct invocation *invocation, struct err *err)
{
    AUTO(folder_close) struct folder folder = { 0 };
    if (!folder_open_to_look(&folder, &invocation->settings, err))
        return false;
    struct str id = str_from(invocation_option(invocation, "sandbox"));
    for (int64_t last = LOG_START; add_page(invocation, folder.store, id, &last, err);) {
        if (!invocation->out.len)
            return true;
        if (!invocation_flush(invocation, err))
            return false;
    }
    return false;
}

static bool read_own_key(const struct settings *settings, struct verifier *out, struct err *err)
{
    AUTO(signer_free) struct signer *signer = signer_open(settings->log_key, false, err);
    if (signer)
        *out = *signer_verifier(signer);
    return signer;
}

static bool print_key(struct invocation *invocation, struct err *err)
{
    const struct settings *settings = &invocation->settings;
    AUTO(folder_close) struct folder folder = { 0 };
    struct verifier key;
    if (!fs_exists(settings->log_key) &&
        !(folder_open_to_look(&folder, settings, err) && folder_open_log(&folder, err)))
        return false;
    if (!read_own_key(settings, &key, err))
        return false;

    struct buf text = BUF_ON_STACK(KIB), *out = &invocation->out;
    buf_add_verifier(&text, &key);
    if (invocation->json) {
        emit_object(out, NULL);
        emit_str(out, "key", buf_text(&text));
        emit_object_end(out);
    } else {
        buf_add(out, buf_text(&text));
    }
    buf_addc(out, '\n');
    return true;
}

static void emit_head(struct buf *json, const struct checkpoint *head)
{
    struct buf root = BUF_ON_STACK(64);
    buf_add_base64(&root, head->root.bytes, SHA256_SIZE);
    emit_int(json, "size", (int64_t)head->size);
    emit_str(json, "root", buf_text(&root));
}

static bool print_checkpoint(struct invocation *invocation, struct err *err)
{
    AUTO(folder_close) struct folder folder = { 0 };
    if (!folder_open_to_look(&folder, &invocation->settings, err) || !folder_open_log(&folder, err))
        return false;
    AUTO(store_return) struct loan loan = store_borrow(folder.store, err);
    struct log_head head;
    struct merkle_tree tree;
    if (!loan.db || !audit_read_head(folder.audit, loan.db, invocation->arena, &head, &tree, err))
        return false;

    struct buf *out = &invocation->out;
    if (!invocation->json) {
        buf_add(out, head.checkpoint);
        return true;
    }
    emit_object(out, NULL);
    emit_head(out, &(struct checkpoint){ tree.size, merkle_root(&tree) });
    emit_str(out, "checkpoint", head.checkpoint);
    emit_object_end(out);
    buf_addc(out, '\n');
    return true;
}

/* A file that `log key` or `log checkpoint` was redirected into, with or without --json. */
static bool read_saved(struct arena *arena, const char *path, const char *member, struct str *out,
                       struct err *err)
{
    struct str root;
    if (!fs_read(arena, path, 2 * NOTE_MAX, out, err) || !text_from_file(arena, *out, out, err))
        return false;
    if (scan_is_object(*out))
        return scan_document(*out, &root, err) && scan_text(arena, scan_get(root, member), out, err);

    /* Mail and chat pad the lines of what is pasted into them. */
    struct buf text = buf_start(arena, out->len + 1);
    for (struct str rest = str_trim(*out), line; str_next(&rest, '\n', &line);)
        buf_addf(&text, STR_FMT "\n", STR_ARG(str_trim(line)));
    return buf_finish(&text, out, err);
}

static bool read_keys(struct invocation *invocation, struct verification *trusted, struct err *err)
{
    LIST(struct verifier) keys = { 0 };
    struct verifier key;
    const char *given;
    for (size_t at = 0; (given = invocation_next(invocation, "key", &at));) {
        struct str text = str_from(given);
        if ((fs_exists(given) && !read_saved(invocation->arena, given, "key", &text, err)) ||
            !verifier_parse(text, &key, err) || !LIST_PUSH(invocation->arena, &keys, key, err))
            return err_wrap(err, "--key");
    }
    if (!keys.count &&
        !(read_own_key(&invocation->settings, &key, err) && LIST_PUSH(invocation->arena, &keys, key, err)))
        return err_wrap(err, "without --key, the log's own key is needed");
    trusted->keys = keys.items;
    trusted->key_count = keys.count;
    return true;
}

static bool read_checkpoints(struct invocation *invocation, struct verification *trusted, struct err *err)
{
    LIST(struct checkpoint) saved = { 0 };
    const char *path;
    for (size_t at = 0; (path = invocation_next(invocation, "checkpoint", &at));) {
        struct checkpoint checkpoint;
        struct str note;
        if (!read_saved(invocation->arena, path, "checkpoint", &note, err))
            return err_wrap(err, "--checkpoint");
        if (!checkpoint_open(note, trusted->keys, trusted->key_count, &checkpoint, err) ||
            !LIST_PUSH(invocation->arena, &saved, checkpoint, err))
            return err_wrap(err, "%s", path);
    }
    trusted->saved = saved.items;
    trusted->saved_count = saved.count;
    return true;
}

static bool verify(struct invocation *invocation, struct err *err)
{
    AUTO(folder_close) struct folder folder = { 0 };
    struct verification trusted = { 0 };
    struct checkpoint head;
    bool ok = folder_open(&folder, &invocation->settings, STORE_EXISTING, err) &&
              read_keys(invocation, &trusted, err) && read_checkpoints(invocation, &trusted, err) &&
              log_verify(folder.store, &trusted, &head, err);
    if (!ok && err->kind != ERR_MISMATCH)
        return false;

    struct buf *out = &invocation->out;
    if (invocation->json) {
        emit_object(out, NULL);
        emit_bool(out, "ok", ok);
        if (ok)
            emit_head(out, &head);
        else
            emit_cstr(out, "error", err->text);
        emit_object_end(out);
        buf_addc(out, '\n');
    } else if (ok) {
        terminal_add(out, STDOUT_FILENO, TONE_GOOD, STR("ok"), 0);
        buf_addf(out, ": the log's %" PRIu64 " entries are as they were signed%s\n", head.size,
                 trusted.saved_count ? ", and continue the saved checkpoint" : "");
    }
    return ok || err_wrap(err, "the log does not verify");
}

const struct command log_commands[] = {
    {
        .name = "log show",
        .summary = "print the log's entries",
        .details = "With --json, each line is the exact bytes of one leaf of the Merkle tree.",
        .examples =
            "sandgate log show --sandbox job-42\nsandgate log show --json | jq 'select(.kind == \"refuse\")'",
        .options = { OPTIONS({ .name = "sandbox", .value = "ID", .help = "only this sandbox's entries" }) },
        .run = show,
    },
    {
        .name = "log key",
        .summary = "print the public key that verifies the log",
        .examples = "sandgate log key > gate.vkey",
        .run = print_key,
    },
    {
        .name = "log checkpoint",
        .summary = "print the signed head of the log, to keep somewhere else",
        .examples = "sandgate log checkpoint > monday.checkpoint",
        .run = print_checkpoint,
    },
    {
        .name = "log verify",
        .summary = "check that no entry was changed, removed or moved",
        .details = "Whoever can write the data folder can also put an earlier state back. Only a checkpoint "
                   "that was kept\n"
                   "elsewhere shows that.",
        .examples = "sandgate log verify\nsandgate log verify --key gate.vkey --checkpoint monday.checkpoint",
        .options = { OPTIONS({ .name = "checkpoint",
                               .value = "FILE",
                               .help = "a saved checkpoint that the log must continue; may be repeated" },
                             { .name = "key",
                               .value = "VKEY",
                               .help = "a key to trust, or a file with one (default: the log's own)" }) },
        .run = verify,
    },
    { 0 },
};
