#include "audit/watch.h"

#include "audit/tile_tree.h"
#include "audit/watch_keys.h"
#include "base/units.h"

#include <inttypes.h>

#define ROUND_MEMORY_MAX (256 * MIB)

struct round {
    const struct watch *watch;
    const struct clock *clock;
    struct log_source source;
    struct watch_state state;
    struct watch_keys keys;
    struct verifier first_key;
    bool meets_first_key;

    struct sighting seen;
    bool is_signed;
    /* Why it was not accepted. Without an alarm, that is a fault. */
    struct err why;
    const char *alarm;
    struct str conflicting; /* the earlier note that it cannot be squared with */
};

static bool get(struct round *round, const char *path, struct str *out)
{
    return round->source.get(round->source.context, round->state.arena, path, NOTE_MAX, out, &round->why);
}

static bool look(struct round *round)
{
    struct sighting seen;
    if (!get(round, CHECKPOINT_PATH, &seen.note))
        return false;
    if (!checkpoint_peek(seen.note, &seen.origin, &seen.head, &round->why))
        return err_wrap(&round->why, "what was served as " CHECKPOINT_PATH " is none");
    round->seen = seen;
    return true;
}

static bool meet_first_key(struct round *round)
{
    struct str text;
    return (get(round, KEY_PATH, &text) && verifier_parse(text, &round->first_key, &round->why) &&
            keyring_trust(&round->keys.ring, &round->first_key, 1, &round->why)) ||
           err_wrap(&round->why, "the log does not tell its key, so give --key");
}

static bool check_signature(struct round *round)
{
    const struct sighting *accepted = &round->state.accepted;
    round->is_signed =
        watch_keys_check(&round->keys, &round->source, &round->seen, accepted->head.size, &round->why);
    if (round->is_signed || round->why.kind != ERR_DENIED)
        return round->is_signed;
    round->alarm = "signature";
    round->conflicting = accepted->note;
    return err_wrap(&round->why, "the checkpoint of " STR_FMT " is not signed by a trusted key",
                    STR_ARG(round->seen.origin));
}

static bool check_root(struct round *round, const struct sha256 *root, const struct checkpoint *earlier,
                       struct str note)
{
    if (sha256_eq(root, &earlier->root))
        return true;
    round->alarm = "fork";
    round->conflicting = note;
    return err_set(&round->why, ERR_MISMATCH,
                   "the log has forked: it now signs %" PRIu64 " entries, whose first %" PRIu64
                   " are not those that it signed before",
                   round->seen.head.size, earlier->size);
}

/* What the two signed notes prove by themselves, whatever the tiles say. */
static bool check_not_behind(struct round *round, const struct sighting *earlier)
{
    const struct checkpoint *head = &round->seen.head;
    if (!earlier->note.len || head->size > earlier->head.size)
        return true;
    if (head->size == earlier->head.size)
        return check_root(round, &head->root, &earlier->head, earlier->note);
    round->alarm = "rollback";
    round->conflicting = earlier->note;
    return err_set(&round->why, ERR_MISMATCH,
                   "the log was rolled back: it now signs %" PRIu64 " entries, but it signed %" PRIu64
                   " before",
                   head->size, earlier->head.size);
}

static bool check_grew_from(struct round *round, struct tile_tree *tree, const struct checkpoint *earlier,
                            struct str note)
{
    struct sha256 root;
    return !note.len || (tile_tree_root(tree, earlier->size, &root, &round->why) &&
                         check_root(round, &root, earlier, note));
}

static bool check_tree(struct round *round)
{
    const struct watch_state *state = &round->state;
    struct tile_tree *tree =
        tile_tree_open(state->arena, log_source_tiles(&round->source), &round->seen.head, &round->why);
    bool ok = tree && check_grew_from(round, tree, &state->accepted.head, state->accepted.note) &&
              check_grew_from(round, tree, &state->unproven.head, state->unproven.note);
    for (size_t i = 0; ok && i < round->keys.learnt.count; i++)
        ok = check_grew_from(round, tree, &round->keys.learnt.items[i].last, buf_text(&round->keys.entries));
    return ok || (!round->alarm &&
                  err_wrap(&round->why, "the checkpoint of %" PRIu64 " entries is signed, but unproven",
                           round->seen.head.size));
}

static bool has_grown(const struct round *round)
{
    return !round->state.accepted.note.len || round->seen.head.size > round->state.accepted.head.size;
}

/* It changes nothing on disk. */
static bool examine(struct round *round)
{
    return look(round) && (!round->meets_first_key || meet_first_key(round)) && check_signature(round) &&
           check_not_behind(round, &round->state.accepted) &&
           check_not_behind(round, &round->state.unproven) &&
           ((!has_grown(round) && !round->keys.learnt.count) || check_tree(round));
}

static void report(const struct round *round, struct watch_event event)
{
    round->watch->report(round->watch->context, &event);
}

static void report_key(const struct round *round, enum watch_event_kind kind, const char *words,
                       const struct verifier *key)
{
    struct buf message = BUF_ON_STACK(KIB);
    buf_addf(&message, "%s %s", words, verifier_text(key).text);
    report(round, (struct watch_event){ .kind = kind, .message = message.ptr, .key = key });
}

static bool pin_first_key(const struct round *round, struct err *err)
{
    if (!watch_state_pin(&round->state, &round->first_key, err))
        return false;
    report_key(round, WATCH_TRUSTED,
               "this key is trusted on first use; compare it with `sandgate log key` on the gate:",
               &round->first_key);
    return true;
}

static bool accept_seen(struct round *round, struct err *err)
{
    struct str handovers;
    if (!buf_finish(&round->keys.entries, &handovers, err) ||
        !watch_state_add_handovers(&round->state, handovers, err) ||
        !watch_state_note_source(&round->state, round->watch->source_name, err) ||
        !watch_state_accept(&round->state, &round->seen, clock_now(round->clock), err))
        return false;
    for (size_t i = 0; i < round->keys.learnt.count; i++)
        report_key(round, WATCH_ROTATED, "the log's key has handed over to",
                   &round->keys.learnt.items[i].new_key);
    struct buf message = BUF_ON_STACK(KIB);
    buf_addf(&message, "the log signs %" PRIu64 " entries", round->seen.head.size);
    if (has_grown(round) && round->state.accepted.note.len)
        buf_addf(&message, ", which continue the %" PRIu64 " from before", round->state.accepted.head.size);
    report(round, (struct watch_event){ .kind = has_grown(round) ? WATCH_ACCEPTED : WATCH_UNCHANGED,
                                        .message = message.ptr,
                                        .head = &round->seen.head });
    return true;
}

static bool raise_alarm(const struct round *round, struct err *err)
{
    struct alarm alarm = { .kind = str_from(round->alarm), .message = str_from(round->why.text) };
    bool saved = watch_state_raise(&round->state, &alarm, round->conflicting, round->seen.note,
                                   clock_now(round->clock), err);
    report(round, (struct watch_event){ .kind = WATCH_ALARM, .message = round->why.text, .alarm = &alarm });
    return saved || err_wrap(err, "the alarm was not saved");
}

/* Says whether the trouble has become an alarm. */
static bool escalate(struct round *round, const struct trouble *trouble, int64_t now_ms)
{
    const struct watch *watch = round->watch;
    bool is_overdue = now_ms - trouble->since_ms >= watch->max_silence_ms;
    if (!round->seen.note.len)
        round->seen = round->state.unproven;
    if (trouble->contradictions >= CONTRADICTIONS_MAX)
        err_wrap(&round->why, "the log's tiles have belied its checkpoint %d times", CONTRADICTIONS_MAX);
    else if (is_overdue && (round->seen.note.len || watch->minds_silence))
        err_wrap(&round->why, "nothing could be verified for %s", duration_text(watch->max_silence_ms).text);
    else
        return false;
    round->alarm = round->seen.note.len ? "unproven" : "silence";
    round->conflicting = round->state.accepted.note;
    return true;
}

/* A signed checkpoint is kept even without its proof, so the log cannot take it back. */
static bool bear_fault(struct round *round, struct err *err)
{
    int64_t now_ms = clock_now(round->clock);
    struct trouble trouble = round->state.trouble;
    trouble.since_ms = trouble.since_ms ? MIN(trouble.since_ms, now_ms) : now_ms;
    trouble.contradictions += round->why.kind == ERR_MISMATCH;
    if (escalate(round, &trouble, now_ms))
        return raise_alarm(round, err);
    report(round, (struct watch_event){ .kind = WATCH_FAULT, .message = round->why.text });
    return watch_state_note_trouble(&round->state, &trouble, round->is_signed ? round->seen.note : STR_NONE,
                                    err);
}

static bool start_keys(struct round *round, struct err *err)
{
    const struct watch *watch = round->watch;
    const struct watch_state *state = &round->state;
    if (watch->key_count) {
        if (!watch_keys_start(&round->keys, state, watch->keys, watch->key_count, err))
            return false;
        keyring_limit(&round->keys.ring, watch->terms, watch->term_count);
        return true;
    }
    if (state->key.len)
        return (verifier_parse(state->key, &round->first_key, err) ||
                err_wrap(err, "%s/" KEY_PATH, state->dir)) &&
               watch_keys_start(&round->keys, state, &round->first_key, 1, err);
    if (state->accepted.note.len)
        return err_set(err, ERR_INVALID, "%s was begun with --key, so give it again", state->dir);
    if (!watch->trusts_first_key)
        return err_set(err, ERR_INVALID,
                       "give --key, as `sandgate log key` prints it on the gate, or else --trust-first-key");
    round->meets_first_key = true;
    return watch_keys_start(&round->keys, state, NULL, 0, err);
}

/* Only a gate tells its key. */
static bool is_export(const struct round *round)
{
    struct str key;
    struct err why;
    return !round->source.get(round->source.context, round->state.arena, KEY_PATH, NOTE_MAX, &key, &why) &&
           why.kind == ERR_NOT_FOUND;
}

/* A copy that lags is no rollback. Without the larger tree's tiles, the two cannot be compared either. */
static bool is_lagging_copy(const struct round *round)
{
    return str_is(str_from(round->alarm), "rollback") && round->watch->shares_dir &&
           round->state.source.len && !str_eq(round->state.source, round->watch->source_name) &&
           is_export(round);
}

static bool play(struct round *round, struct err *err)
{
    bool is_sound = examine(round);
    if (!is_sound && !round->alarm && round->why.kind == ERR_UNAVAILABLE) {
        *err = round->why;
        return false;
    }
    if (is_lagging_copy(round))
        return err_set(err, ERR_INVALID,
                       "give this source a folder of its own with --state: it has %" PRIu64
                       " entries, and more were seen at " STR_FMT,
                       round->seen.head.size, STR_ARG(round->state.source));
    if (round->meets_first_key && round->is_signed && !pin_first_key(round, err))
        return false;
    if (is_sound)
        return accept_seen(round, err);
    return round->alarm ? raise_alarm(round, err) : bear_fault(round, err);
}

bool watch_round(const struct watch *watch, const struct clock *clock, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(ROUND_MEMORY_MAX, err);
    struct round round = { .watch = watch, .clock = clock, .source = watch->source };
    if (!arena || !watch_state_read(arena, watch->dir, &round.state, err))
        return false;
    const struct alarm *standing = &round.state.alarm;
    if (!standing->kind.len)
        return start_keys(&round, err) && play(&round, err);
    const char *message = arena_cstr(arena, standing->message, err);
    if (message)
        report(&round, (struct watch_event){
                           .kind = WATCH_ALARM, .message = message, .alarm = standing, .is_standing = true });
    return message;
}
