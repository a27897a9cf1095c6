#include "audit/watch_state.h"

#include "audit/log_source.h"
#include "base/clock.h"
#include "base/emit.h"
#include "base/fs.h"
#include "base/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define ACCEPTED_DIR "accepted"
#define UNPROVEN_FILE "unproven.checkpoint"
#define SOURCE_FILE "source"
#define TROUBLE_FILE "trouble.json"
#define ALARM_FILE WATCH_ALARM_DIR "/alarm.json"
#define NOTIFIED_FILE WATCH_ALARM_DIR "/notified"
#define DATE_LENGTH 10

/* A new folder is durable only once its parent is. */
static bool make_dir(const char *parent, const char *name, struct err *err)
{
    struct fs_path path = fs_path(parent, name);
    return fs_exists(path.text) || (fs_make_dirs(path.text, 0700, err) && fs_sync(path.text, err));
}

static bool put(const char *dir, const char *name, struct str bytes, struct err *err)
{
    return fs_replace(fs_path(dir, name).text, bytes, 0644, err);
}

static bool drop(const char *dir, const char *name, struct err *err)
{
    struct fs_path path = fs_path(dir, name);
    return !fs_exists(path.text) || (fs_remove_tree(path.text, err) && fs_sync(dir, err));
}

bool watch_state_lock(const char *dir, int *fd, struct err *err)
{
    if (!fs_check_path_room(dir, err) || !fs_make_dirs(dir, 0700, err))
        return false;
    AUTO(fd_close) int lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? err_set(err, ERR_UNAVAILABLE, "another watcher is using %s", dir)
                                    : err_errno(err, "lock %s", dir);
    *fd = fd_take(&lock);
    return true;
}

static bool damaged(const struct watch_state *state, const char *name, struct err *err)
{
    return err_set(err, ERR_INVALID, "%s is damaged; put a copy back, or use --start-over",
                   fs_path(state->dir, name).text);
}

/* `out` stays empty only if there is no such file. */
static bool read_file(const struct watch_state *state, const char *name, struct str *out, struct err *err)
{
    if (!fs_read(state->arena, fs_path(state->dir, name).text, HANDOVERS_SIZE_MAX, out, err))
        return err->kind == ERR_NOT_FOUND;
    return out->len || damaged(state, name, err);
}

static bool read_json(const struct watch_state *state, const char *name, struct str *out, struct err *err)
{
    return read_file(state, name, out, err) &&
           (!out->len || scan_document(*out, out, err) || damaged(state, name, err));
}

static bool read_sighting(const struct watch_state *state, const char *name, struct sighting *out,
                          struct err *err)
{
    return read_file(state, name, &out->note, err) &&
           (!out->note.len || checkpoint_peek(out->note, &out->origin, &out->head, err) ||
            damaged(state, name, err));
}

static bool read_accepted(struct watch_state *state, struct err *err)
{
    return read_sighting(state, CHECKPOINT_PATH, &state->accepted, err) &&
           (state->accepted.note.len || !fs_exists(fs_path(state->dir, ACCEPTED_DIR).text) ||
            damaged(state, CHECKPOINT_PATH, err));
}

static bool read_trouble(struct watch_state *state, struct err *err)
{
    struct str json = STR_NONE;
    return read_json(state, TROUBLE_FILE, &json, err) &&
           (!json.len ||
            (scan_int(scan_get(json, "since_ms"), &state->trouble.since_ms) &&
             scan_int(scan_get(json, "contradictions"), &state->trouble.contradictions)) ||
            damaged(state, TROUBLE_FILE, err));
}

static bool read_alarm(struct watch_state *state, struct err *err)
{
    struct str json = STR_NONE;
    struct alarm *alarm = &state->alarm;
    const struct scan_field fields[] = { { "alarm", &alarm->kind }, { "message", &alarm->message } };
    alarm->notified = fs_exists(fs_path(state->dir, NOTIFIED_FILE).text);
    return read_json(state, ALARM_FILE, &json, err) &&
           scan_texts(state->arena, json, fields, COUNT(fields), err) &&
           (!json.len || alarm->kind.len || damaged(state, ALARM_FILE, err));
}

bool watch_state_read(struct arena *arena, const char *dir, struct watch_state *out, struct err *err)
{
    *out = (struct watch_state){ .arena = arena, .dir = dir };
    return read_alarm(out, err) && read_accepted(out, err) &&
           read_sighting(out, UNPROVEN_FILE, &out->unproven, err) &&
           read_file(out, KEY_PATH, &out->key, err) && read_file(out, HANDOVERS_PATH, &out->handovers, err) &&
           read_file(out, SOURCE_FILE, &out->source, err) && read_trouble(out, err);
}

bool watch_state_pin(const struct watch_state *state, const struct verifier *key, struct err *err)
{
    struct str line;
    return arena_printf(state->arena, &line, err, "%s\n", verifier_text(key).text) &&
           put(state->dir, KEY_PATH, line, err);
}

bool watch_state_add_handovers(const struct watch_state *state, struct str lines, struct err *err)
{
    struct str all;
    return !lines.len || (arena_printf(state->arena, &all, err, STR_FMT STR_FMT, STR_ARG(state->handovers),
                                       STR_ARG(lines)) &&
                          put(state->dir, HANDOVERS_PATH, all, err));
}

bool watch_state_note_source(const struct watch_state *state, struct str name, struct err *err)
{
    return str_eq(name, state->source) || put(state->dir, SOURCE_FILE, name, err);
}

/* A folder a day keeps each one small, and easy to thin out. */
static bool archive(const struct watch_state *state, const struct sighting *seen, int64_t now_ms,
                    struct err *err)
{
    struct time_text day = time_text(now_ms);
    day.text[DATE_LENGTH] = '\0';
    struct fs_path days = fs_path(state->dir, ACCEPTED_DIR);
    struct str name;
    return make_dir(state->dir, ACCEPTED_DIR, err) && make_dir(days.text, day.text, err) &&
           arena_printf(state->arena, &name, err, "%s/%" PRIu64 ".checkpoint", day.text, seen->head.size) &&
           put(days.text, name.ptr, seen->note, err);
}

bool watch_state_accept(const struct watch_state *state, const struct sighting *seen, int64_t now_ms,
                        struct err *err)
{
    bool is_new = !state->accepted.note.len || seen->head.size > state->accepted.head.size;
    return (!is_new ||
            (put(state->dir, CHECKPOINT_PATH, seen->note, err) && archive(state, seen, now_ms, err))) &&
           drop(state->dir, UNPROVEN_FILE, err) && drop(state->dir, TROUBLE_FILE, err);
}

static bool put_json(const char *dir, const char *name, struct buf *json, struct err *err)
{
    struct str text;
    emit_object_end(json);
    buf_addc(json, '\n');
    return buf_finish(json, &text, err) && put(dir, name, text, err);
}

bool watch_state_note_trouble(const struct watch_state *state, const struct trouble *trouble,
                              struct str unproven, struct err *err)
{
    struct buf json = buf_start(state->arena, KIB);
    emit_object(&json, NULL);
    emit_int(&json, "since_ms", trouble->since_ms);
    emit_int(&json, "contradictions", trouble->contradictions);
    return (!unproven.len || state->unproven.note.len || put(state->dir, UNPROVEN_FILE, unproven, err)) &&
           put_json(state->dir, TROUBLE_FILE, &json, err);
}

bool watch_state_raise(const struct watch_state *state, const struct alarm *alarm, struct str kept,
                       struct str seen, int64_t now_ms, struct err *err)
{
    struct buf json = buf_start(state->arena, MIB);
    emit_object(&json, NULL);
    emit_str(&json, "alarm", alarm->kind);
    emit_time(&json, "time", now_ms);
    emit_str(&json, "message", alarm->message);
    return make_dir(state->dir, WATCH_ALARM_DIR, err) &&
           (!kept.len || put(state->dir, WATCH_ALARM_DIR "/kept.checkpoint", kept, err)) &&
           (!seen.len || put(state->dir, WATCH_ALARM_DIR "/seen.checkpoint", seen, err)) &&
           put_json(state->dir, ALARM_FILE, &json, err);
}

bool watch_state_note_notified(const char *dir, struct err *err)
{
    return put(dir, NOTIFIED_FILE, STR_NONE, err);
}

/* `names` ends at a null. */
static bool move_all(const char *from, const char *to, const char *const names[], struct err *err)
{
    for (; *names; names++)
        if (rename(fs_path(from, *names).text, fs_path(to, *names).text) != 0 && errno != ENOENT)
            return err_errno(err, "move %s", fs_path(from, *names).text);
    return fs_sync(to, err) && fs_sync(from, err);
}

/* The alarm goes last, so that it still stands if this is cut short. */
bool watch_state_clear(struct arena *arena, const char *dir, bool start_over, int64_t now_ms,
                       const char **out, struct err *err)
{
    static const char *const memory[] = { HANDOVERS_PATH, ACCEPTED_DIR, CHECKPOINT_PATH,
                                          KEY_PATH,       SOURCE_FILE,  NULL };
    static const char *const alarm[] = { UNPROVEN_FILE, TROUBLE_FILE, WATCH_ALARM_DIR, NULL };
    struct fs_path past = fs_path(dir, "past");
    struct time_text name = time_text(now_ms);
    return make_dir(dir, "past", err) && make_dir(past.text, name.text, err) &&
           (*out = path_join(arena, past.text, name.text, err)) &&
           (!start_over || move_all(dir, *out, memory, err)) && move_all(dir, *out, alarm, err);
}
