#include "store/relocation.h"

#include "base/fs.h"
#include "store/advisory_rows.h"
#include "store/log_rows.h"
#include "store/meta.h"
#include "store/parts.h"
#include "store/schema.h"
#include "store/shared_files.h"
#include "store/table_copy.h"

#define SCRATCH_MAX (16 * MIB)
#define META_RELOCATION "relocation"

enum stage {
    AT_HOME,
    LEAVING, /* closed to writers; whether the destination has committed is not known */
    LEFT,
};
static const char *const stage_words[] = { "", "leaving", "left" };

/* This stops a gate that is still running. */
static const char close_log[] =
    "CREATE TRIGGER IF NOT EXISTS log_has_moved BEFORE INSERT ON log BEGIN"
    " SELECT RAISE(ABORT, 'it has moved to PostgreSQL; set `store` and start again'); END";

static bool read_stage(struct db *db, enum stage *out, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct str word;
    if (!arena || !meta_get(db, arena, META_RELOCATION, &word, err))
        return false;
    *out = !word.len ? AT_HOME : str_is(word, stage_words[LEFT]) ? LEFT : LEAVING;
    return true;
}

static bool set_stage(struct db *db, enum stage stage, struct err *err)
{
    return meta_set(db, META_RELOCATION, str_from(stage_words[stage]), err);
}

static bool was_cut_short(struct err *err)
{
    return err_set(err, ERR_INVALID, "the move to PostgreSQL was cut short; run `sandgate migrate` again");
}

bool relocation_check_at_home(struct db *db, const char *dir, struct err *err)
{
    enum stage stage;
    if (!read_stage(db, &stage, err))
        return false;
    return stage == LEFT
               ? err_set(err, ERR_INVALID, "the data of %s has moved to PostgreSQL; set `store`", dir)
               : stage == AT_HOME || was_cut_short(err);
}

bool relocation_check_left(const char *path, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    AUTO(db_close) struct db *db = arena ? db_open_to_read(path, err) : NULL;
    struct log_head head;
    enum stage stage;
    if (!db)
        return err->kind == ERR_NOT_FOUND;
    if (!read_stage(db, &stage, err) || !log_head_get(db, arena, &head, err))
        return err_wrap(err, "%s", path);
    if (stage == LEAVING)
        return was_cut_short(err);
    return stage == LEFT || !head.size ||
           err_set(
               err, ERR_INVALID,
               "`store` is set, but %s has a log; move that with `sandgate migrate`, or give another --data",
               path);
}

struct move {
    struct store *store;
    struct arena *arena;
    struct db *from, *to;
    struct relocation *done;
};

/* It holds the mirror's write lock, so that an import which is under way gets there first. */
static bool copy_mirror(struct move *move, struct err *err)
{
    if (!fs_exists(move->store->mirror.pool.path))
        return true;
    AUTO(db_close) struct db *mirror = db_open(move->store->mirror.pool.path, err);
    return mirror && advisory_rows_migrate(mirror, err) && db_begin(mirror, err) &&
           tables_copy(move->arena, mirror, move->to, &move->done->tables, &move->done->rows, err);
}

static bool copy_all(struct move *move, struct err *err)
{
    return tables_copy(move->arena, move->from, move->to, &move->done->tables, &move->done->rows, err) &&
           meta_remove_all(move->to, META_RELOCATION, err) && copy_mirror(move, err) &&
           shared_files_adopt(move->to, store_dir(move->store), err) && db_flush(move->to, err);
}

/* A move that died after the destination's commit left the same head on both sides. */
static bool look_at_destination(struct move *move, enum stage stage, bool *has_it, struct err *err)
{
    struct log_head ours, theirs;
    if (!log_head_get(move->from, move->arena, &ours, err) ||
        !log_head_get(move->to, move->arena, &theirs, err))
        return false;
    *has_it = theirs.size;
    if (!theirs.size)
        return true;
    AUTO(rows_close) struct rows our_last = log_rows_select(move->from, STR_NONE, ours.size - 2, 1);
    AUTO(rows_close) struct rows their_same = log_rows_select(move->to, STR_NONE, ours.size - 2, 1);
    struct log_row our_row, their_row;
    return (stage == LEAVING && log_rows_next(&our_last, &our_row) &&
            log_rows_next(&their_same, &their_row) && str_eq(our_row.entry, their_row.entry)) ||
           err_set(err, ERR_INVALID, "the store in PostgreSQL has a log already; give an empty database");
}

static bool move_over(struct move *move, struct err *err)
{
    enum stage stage;
    bool has_it;
    if (!db_begin(move->from, err) || !read_stage(move->from, &stage, err))
        return false;
    if (stage == LEFT)
        return err_set(err, ERR_INVALID, "the data of %s has moved already", store_dir(move->store));
    return db_begin(move->to, err) && look_at_destination(move, stage, &has_it, err) &&
           (has_it || copy_all(move, err)) && db_run_script(move->from, close_log, err) &&
           set_stage(move->from, LEAVING, err) && db_commit(move->from, err) && db_commit(move->to, err) &&
           set_stage(move->from, LEFT, err);
}

static bool make_tables(const char *url, struct db *db, struct err *err)
{
    AUTO(db_close) struct db *mirror = db_connect(url, MIRROR_PART, err);
    return (mirror && schema_migrate(db, err) && advisory_rows_migrate(mirror, err)) ||
           err_wrap(err, "the store in PostgreSQL");
}

bool relocate(struct store *store, const char *url, struct relocation *out, struct err *err)
{
    /* The arena has the text of prepared statements, so it outlives the connections. */
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    AUTO(db_close) struct db *from = db_open(store->main.path, err);
    AUTO(db_close) struct db *to = db_connect(url, (struct db_part){ .name = MAIN_PART.name }, err);
    *out = (struct relocation){ 0 };
    return arena && from && to && make_tables(url, to, err) &&
           move_over(&(struct move){ store, arena, from, to, out }, err);
}
