#include "policy/horizon.h"

#include "base/emit.h"
#include "base/scan.h"
#include "model/names.h"
#include "model/spec.h"

#define KEY_MAX (PACKAGE_NAME_MAX + 16)

struct digest replayed_digest(struct str sha256_hex, struct str sha512_hex)
{
    struct digest digest;
    bool is_known = digest_from_hex(DIGEST_SHA256, sha256_hex, &digest) ||
                    digest_from_hex(DIGEST_SHA512, sha512_hex, &digest);
    return is_known ? digest : (struct digest){ 0 };
}

void replay_emit(struct buf *json, const replayed_list *files)
{
    emit_array(json, NULL);
    for (size_t i = 0; i < files->count; i++) {
        const struct replayed *file = &files->items[i];
        emit_object(json, NULL);
        emit_str(json, "package", file->purl);
        emit_optional(json, "file", file->file_name);
        if (file->digest.kind)
            emit_cstr(json, digest_name(file->digest.kind), digest_hex(&file->digest).text);
        if (file->is_stripped)
            emit_bool(json, "stripped", true);
        emit_object_end(json);
    }
    emit_array_end(json);
}

static struct str key_of(struct buf *key, const struct dialect *dialect, struct str name)
{
    buf_addf(key, "%s " STR_FMT, dialect->id, STR_ARG(name));
    return buf_text(key);
}

static replayed_list *list_for(struct horizon *horizon, const struct spec *spec, struct err *err)
{
    struct arena *arena = horizon->files.arena;
    struct buf room = BUF_ON_STACK(KEY_MAX);
    struct str key = key_of(&room, spec->dialect, spec->need.name);
    replayed_list *files = map_get(&horizon->files, key);
    if (files || !(files = ARENA_NEW(arena, replayed_list, 1, err)))
        return files;
    return arena_copy(arena, key, &key, err) && map_put(&horizon->files, key, files, err) ? files : NULL;
}

static bool add_file(struct horizon *horizon, struct str object, struct err *err)
{
    struct arena *arena = horizon->files.arena;
    struct replayed file = { .is_stripped = str_is(scan_get(object, "stripped"), "true") };
    struct str sha256, sha512;
    struct spec spec;
    const struct scan_field fields[] = {
        { "package", &file.purl }, { "file", &file.file_name }, { "sha256", &sha256 }, { "sha512", &sha512 }
    };
    if (!scan_texts(arena, object, fields, COUNT(fields), err) || !spec_parse(arena, file.purl, &spec, err))
        return false;
    if (!spec.need.exact || spec.need.source != FROM_REGISTRY)
        return err_set(err, ERR_INVALID, STR_FMT " is not one release of a registry", STR_ARG(file.purl));
    file.digest = replayed_digest(sha256, sha512);
    file.range = spec.dialect->parse_range(arena, spec.need.range, RANGE_AS_INSTALLERS_DO, err);
    replayed_list *files = file.range ? list_for(horizon, &spec, err) : NULL;
    return files && LIST_PUSH(arena, files, file, err);
}

bool horizon_read(struct arena *arena, int64_t as_of_ms, struct str text, struct horizon *out,
                  struct err *err)
{
    struct horizon horizon = { as_of_ms, text.len > 0, { .arena = arena } };
    struct str root = STR_NONE, object;
    if (text.len && !scan_document(text, &root, err))
        return false;
    for (struct scan scan = scan_array(root); scan_item(&scan, &object);)
        if (!add_file(&horizon, object, err))
            return false;
    *out = horizon;
    return true;
}

const replayed_list *horizon_files(const struct horizon *horizon, const struct dialect *dialect,
                                   struct str name)
{
    if (!horizon->replays)
        return NULL;
    struct buf key = BUF_ON_STACK(KEY_MAX);
    return map_get(&horizon->files, key_of(&key, dialect, name));
}

/* One that has the right name is found even if its hash is wrong, so that its download says so. */
static bool stands_for(const struct replayed *replayed, const struct listed_file *file)
{
    if (replayed->file_name.len)
        return str_eq(replayed->file_name, file->name);
    return replayed->is_stripped || file->digest.kind != DIGEST_SHA256 ||
           replayed->digest.kind != DIGEST_SHA256 || digest_eq(&replayed->digest, &file->digest);
}

const struct replayed *replayed_find(const replayed_list *files, const struct dialect *dialect,
                                     const struct listed_file *file)
{
    for (size_t i = 0; files && i < files->count; i++)
        if (stands_for(&files->items[i], file) && dialect->contains(files->items[i].range, file->version))
            return &files->items[i];
    return NULL;
}
