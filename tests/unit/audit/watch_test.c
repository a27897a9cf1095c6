/* A watcher's rounds against a log in memory, which may lie in any way. */
#include "audit/handover.h"
#include "audit/watch.h"
#include "base/emit.h"
#include "base/fs.h"
#include "base/merkle.h"
#include "support/unit.h"

#define ENTRIES_MAX 600
#define ROTATION 20

enum flaw {
    NONE,
    DOWN,
    NO_CHECKPOINT, /* a page in its place */
    BAD_SIGNATURE,
    NO_TILES,
    OTHER_TILES, /* those of history 0 */
    ONLY_FULL_TILES,
    ROTATED,     /* at ROTATION */
    STRANGE_KEY, /* of the same name, without a hand-over */
    RETIRED_KEY, /* rotated, but the old key signs */
};

/* History 0 is the true one; any other parts from it at the entry of that number. */
struct step {
    size_t size, history;
    enum flaw flaw;
    const char *expected;
    int64_t wait_ms; /* before it */
};

struct scene {
    struct signer *signer, *successor;
    struct step step;
    struct str entries[ENTRIES_MAX], tiled[ENTRIES_MAX];
    struct checkpoint head;
    int64_t now_ms;
    const char *outcome;
};

static struct checkpoint write_history(const struct scene *scene, size_t history, size_t size,
                                       struct str entries[])
{
    bool rotates = scene->step.flaw == ROTATED || scene->step.flaw == RETIRED_KEY;
    struct merkle_tree tree = { 0 };
    for (size_t i = 0; i < size; i++) {
        struct buf entry = buf_start(test_arena, 4 * KIB);
        emit_object(&entry, NULL);
        emit_int(&entry, "index", (int64_t)i);
        emit_bool(&entry, "forged", history && i >= history);
        emit_cstr(&entry, "kind", rotates && i == ROTATION ? HANDOVER_KIND : "names");
        if (rotates && i == ROTATION) {
            assert_ok(handover_emit(&entry, scene->signer, scene->successor,
                                    &(struct checkpoint){ i, merkle_root(&tree) }, &test_err));
        }
        emit_object_end(&entry);
        entries[i] = buf_text(&entry);
        struct sha256 leaf = merkle_leaf(entries[i]);
        merkle_append(&tree, &leaf);
    }
    return (struct checkpoint){ size, merkle_root(&tree) };
}

static void add_checkpoint(const struct scene *scene, struct buf *out)
{
    enum flaw flaw = scene->step.flaw;
    if (flaw == NO_CHECKPOINT)
        buf_adds(out, "<html>Please log in</html>\n");
    else
        assert_ok(checkpoint_sign(flaw == ROTATED || flaw == STRANGE_KEY ? scene->successor : scene->signer,
                                  &scene->head, out, &test_err));
    if (flaw == BAD_SIGNATURE)
        out->ptr[out->len - 20] = out->ptr[out->len - 20] == 'A' ? 'B' : 'A';
}

static void add_tile(const struct scene *scene, struct tile tile, struct buf *out)
{
    size_t span = tile.level == 1 ? TILE_WIDTH : 1;
    const struct str *entry = &scene->tiled[tile.index * TILE_WIDTH * span];
    for (size_t i = 0; i < tile.width; i++) {
        if (tile.level == TILE_ENTRIES) {
            bundle_add(out, *entry++);
            continue;
        }
        struct merkle_tree below = { 0 };
        while (below.size < span) {
            struct sha256 leaf = merkle_leaf(*entry++);
            merkle_append(&below, &leaf);
        }
        buf_add(out, sha256_bytes(&below.peaks[0]));
    }
}

static bool get(void *context, struct arena *arena, const char *path, size_t limit, struct str *out,
                struct err *err)
{
    const struct scene *scene = context;
    enum flaw flaw = scene->step.flaw;
    struct buf bytes = buf_start(arena, limit);
    struct tile tile;
    if (flaw == DOWN)
        return err_set(err, ERR_UPSTREAM, "down");
    if (strcmp(path, CHECKPOINT_PATH) == 0)
        add_checkpoint(scene, &bytes);
    else if (tile_from_path(str_from(path), &tile) && flaw != NO_TILES &&
             (flaw != ONLY_FULL_TILES || tile.width == TILE_WIDTH))
        add_tile(scene, tile, &bytes);
    else
        return err_set(err, ERR_NOT_FOUND, "absent");
    return buf_finish(&bytes, out, err);
}

static void note_outcome(void *context, const struct watch_event *event)
{
    struct scene *scene = context;
    scene->outcome = event->alarm                     ? test_cstr(event->alarm->kind)
                     : event->kind == WATCH_ACCEPTED  ? "accepted"
                     : event->kind == WATCH_UNCHANGED ? "unchanged"
                                                      : "fault";
}

static int64_t now_ms(void *scene)
{
    return ((struct scene *)scene)->now_ms;
}

static bool play(struct scene *scene, const char *dir, struct step step)
{
    scene->step = step;
    scene->now_ms += step.wait_ms;
    scene->head = write_history(scene, step.history, step.size, scene->entries);
    write_history(scene, step.flaw == OTHER_TILES ? 0 : step.history,
                  step.flaw == ONLY_FULL_TILES ? TILE_WIDTH : step.size, scene->tiled);
    struct watch watch = {
        .dir = dir,
        .source = { get, scene },
        .keys = signer_verifier(scene->signer),
        .key_count = 1,
        .max_silence_ms = HOUR_MS,
        .report = note_outcome,
        .context = scene,
    };
    assert_ok(fs_make_dirs(dir, 0700, &test_err));
    return watch_round(&watch, &(struct clock){ now_ms, scene }, &test_err);
}

#define STEP(size_, history_, flaw_, expected_)                                          \
    {                                                                                    \
        .size = (size_), .history = (history_), .flaw = (flaw_), .expected = (expected_) \
    }
#define LATER(size_, flaw_, expected_)                                                \
    {                                                                                 \
        .size = (size_), .flaw = (flaw_), .expected = (expected_), .wait_ms = HOUR_MS \
    }
#define TEN STEP(10, 0, NONE, "accepted")

static const struct step stories[][6] = {
    { STEP(0, 0, NONE, "accepted"), TEN, STEP(10, 0, NONE, "unchanged"), STEP(256, 0, NONE, "accepted"),
      STEP(599, 0, NONE, "accepted") },
    { TEN, STEP(30, 0, ONLY_FULL_TILES, "accepted") },
    { TEN, STEP(9, 0, NONE, "rollback"), STEP(11, 0, NONE, "rollback") },
    { TEN, STEP(0, 0, NO_TILES, "rollback") },
    { TEN, STEP(10, 9, NO_TILES, "fork") },
    { TEN, STEP(300, 9, NONE, "fork") },
    { STEP(300, 0, NONE, "accepted"), STEP(599, 299, NONE, "fork") },
    { TEN, STEP(11, 0, BAD_SIGNATURE, "signature") },
    { TEN, STEP(11, 0, STRANGE_KEY, "signature") },
    { TEN, STEP(11, 5, DOWN, "fault"), STEP(11, 0, NO_CHECKPOINT, "fault"), LATER(11, DOWN, "fault"),
      STEP(11, 0, NONE, "accepted") },
    { TEN, STEP(11, 0, NO_TILES, "fault"), STEP(12, 0, NONE, "accepted"), LATER(13, NO_TILES, "fault") },
    /* A fork cannot hide behind its tiles, behind an outage, or by being taken back. */
    { TEN, STEP(11, 5, OTHER_TILES, "fault"), STEP(12, 5, OTHER_TILES, "fault"), STEP(12, 5, DOWN, "fault"),
      STEP(13, 5, OTHER_TILES, "unproven") },
    { TEN, STEP(11, 5, NO_TILES, "fault"), LATER(12, NO_TILES, "unproven") },
    { TEN, STEP(11, 5, NO_TILES, "fault"), LATER(12, DOWN, "unproven") },
    { TEN, STEP(11, 5, NO_TILES, "fault"), STEP(12, 0, NONE, "fork") },
    { TEN, STEP(11, 5, NO_TILES, "fault"), STEP(10, 0, NONE, "rollback") },
    { STEP(30, 0, ROTATED, "accepted"), STEP(40, 0, ROTATED, "accepted"),
      STEP(50, 0, RETIRED_KEY, "signature") },
    { TEN, STEP(30, 0, ROTATED, "accepted"), STEP(10, 0, NONE, "rollback") },
    { TEN, STEP(30, 5, ROTATED, "fork") },
};

static struct scene *new_scene(struct signer *signer, struct signer *successor)
{
    struct scene *scene = ARENA_NEW(test_arena, struct scene, 1, &test_err);
    assert_ok(scene && signer && successor);
    *scene = (struct scene){ .signer = signer, .successor = successor, .now_ms = DAY_MS };
    return scene;
}

TEST(each_round_ends_as_it_should)
{
    AUTO(signer_free) struct signer *signer = signer_generate("log.example", &test_err);
    AUTO(signer_free) struct signer *successor = signer_generate("log.example", &test_err);
    struct scene *scene = new_scene(signer, successor);
    for (size_t i = 0; i < COUNT(stories); i++) {
        for (const struct step *step = stories[i]; step->expected; step++) {
            assert_ok(play(scene, test_path(test_format("%zu", i)), *step));
            if (strcmp(scene->outcome, step->expected) != 0)
                fail_msg("story %zu, step %td: %s, not %s", i, step - stories[i], scene->outcome,
                         step->expected);
        }
    }
}

TEST(damaged_state_is_never_a_fresh_start)
{
    static const char *const files[] = { "checkpoint", "unproven.checkpoint", "handovers", "trouble.json" };
    AUTO(signer_free) struct signer *signer = signer_generate("log.example", &test_err);
    struct scene *scene = new_scene(signer, signer);
    const struct step ten = TEN;
    for (size_t i = 0; i < COUNT(files); i++) {
        const char *dir = test_path(files[i]);
        assert_ok(play(scene, dir, ten));
        assert_ok(fs_replace(fs_path(dir, files[i]).text, STR("{}"), 0600, &test_err));
        assert_fails(play(scene, dir, ten), ERR_INVALID, files[i]);
    }
    assert_ok(fs_remove_tree(test_path("checkpoint/checkpoint"), &test_err));
    assert_fails(play(scene, test_path("checkpoint"), ten), ERR_INVALID, "is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_round_ends_as_it_should),
        UNIT_TEST(damaged_state_is_never_a_fresh_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
