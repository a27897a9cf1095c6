#include "cli/key_input.h"

#include "audit/tile.h"
#include "base/fs.h"
#include "base/scan.h"
#include "base/text.h"

bool own_key_read(const struct settings *settings, struct verifier *out, struct err *err)
{
    AUTO(signer_free) struct signer *signer = signer_open(settings->log_key, false, err);
    if (signer)
        *out = *signer_verifier(signer);
    return signer;
}

bool saved_text_read(struct arena *arena, const char *path, const char *member, struct str *out,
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

bool given_keys_read(struct invocation *invocation, struct verification *out, struct err *err)
{
    LIST(struct verifier) keys = { 0 };
    const char *given;
    for (size_t at = 0; (given = invocation_next(invocation, "key", &at));) {
        struct str text = str_from(given);
        struct verifier key;
        if ((fs_exists(given) && !saved_text_read(invocation->arena, given, "key", &text, err)) ||
            !verifier_parse(text, &key, err) || !LIST_PUSH(invocation->arena, &keys, key, err))
            return err_wrap(err, "--key");
    }
    out->keys = keys.items;
    out->key_count = keys.count;
    return true;
}

/* A watcher's folder, or an exported log's, stands for the checkpoint in it. */
static struct fs_path checkpoint_file(const char *given)
{
    struct fs_path inside = fs_path(given, CHECKPOINT_PATH), path = { 0 };
    struct buf text = buf_fixed(path.text, sizeof path.text);
    buf_adds(&text, given);
    return *given && fs_exists(inside.text) ? inside : path;
}

bool given_checkpoints_read(struct invocation *invocation, struct verification *out, struct err *err)
{
    LIST(struct saved_checkpoint) all = { 0 };
    struct saved_checkpoint saved;
    for (size_t at = 0; (saved.name = invocation_next(invocation, "checkpoint", &at));)
        if (!saved_text_read(invocation->arena, checkpoint_file(saved.name).text, "checkpoint", &saved.note,
                             err) ||
            !LIST_PUSH(invocation->arena, &all, saved, err))
            return err_wrap(err, "--checkpoint");
    out->saved = all.items;
    out->saved_count = all.count;
    return true;
}
