#include "support/unit.h"

#include "audit/tile_tree.h"
#include "base/encoding.h"

#define LEAVES 65800
#define HEIGHTS 17

/* Every perfect subtree, by height. The leaves are made up unless a test puts its own there. */
static struct sha256 *nodes[HEIGHTS];
static struct tile spoiled;
static size_t reads;

static void plant(size_t count, const struct sha256 *leaves)
{
    for (int height = 0; height < HEIGHTS; height++) {
        assert_ok(nodes[height] = ARENA_NEW(test_arena, struct sha256, (count >> height) + 1, &test_err));
        for (size_t i = 0; i < count >> height; i++) {
            if (height)
                nodes[height][i] = merkle_node(&nodes[height - 1][2 * i], &nodes[height - 1][2 * i + 1]);
            else if (leaves)
                nodes[0][i] = leaves[i];
            else
                memcpy(&nodes[0][i], &i, sizeof i);
        }
    }
    spoiled.width = 0;
    reads = 0;
}

static bool read_planted(void *context, struct tile tile, struct buf *out, struct err *err)
{
    (void)context, (void)err;
    const struct sha256 *row = nodes[(size_t)tile.level * TILE_HEIGHT];
    buf_add(out, (struct str){ (const char *)&row[tile.index * TILE_WIDTH], tile.width * SHA256_SIZE });
    if (spoiled.width && tile.level == spoiled.level && tile.index == spoiled.index)
        out->ptr[out->len - 1] ^= 1;
    reads++;
    return true;
}

/* The recursive definitions of RFC 6962, from the root down. */
static size_t middle(size_t start, size_t end)
{
    return start + ((size_t)1 << (63 - __builtin_clzll(end - start - 1)));
}

static struct sha256 defined_hash(size_t start, size_t end)
{
    if (__builtin_popcountll(end - start) == 1)
        return nodes[__builtin_ctzll(end - start)][start / (end - start)];
    struct sha256 left = defined_hash(start, middle(start, end)),
                  right = defined_hash(middle(start, end), end);
    return merkle_node(&left, &right);
}

static void define_inclusion(size_t index, size_t start, size_t end, struct proof *out)
{
    if (end - start == 1)
        return;
    size_t cut = middle(start, end);
    define_inclusion(index, index < cut ? start : cut, index < cut ? cut : end, out);
    out->hashes[out->count++] = index < cut ? defined_hash(cut, end) : defined_hash(start, cut);
}

static void define_consistency(size_t old, size_t start, size_t end, struct proof *out)
{
    if (old == end) {
        if (start)
            out->hashes[out->count++] = defined_hash(start, end);
        return;
    }
    size_t cut = middle(start, end);
    define_consistency(old, old <= cut ? start : cut, old <= cut ? cut : end, out);
    out->hashes[out->count++] = old <= cut ? defined_hash(cut, end) : defined_hash(start, cut);
}

static struct tile_tree *open_planted(size_t size)
{
    struct checkpoint head = { size, size ? defined_hash(0, size) : sha256_of(STR("")) };
    return tile_tree_open(test_arena, (struct tile_source){ .read = read_planted }, &head, &test_err);
}

static void assert_same_proof(const struct proof *actual, const struct proof *expected)
{
    assert_int_equal(actual->count, expected->count);
    assert_memory_equal(actual->hashes, expected->hashes, expected->count * SHA256_SIZE);
}

static void assert_proofs_as_defined(struct tile_tree *tree, size_t old, size_t size)
{
    struct proof proof, inclusion = { 0 }, consistency = { 0 };
    struct sha256 root, defined_root = defined_hash(0, old);
    define_inclusion(old - 1, 0, size, &inclusion);
    define_consistency(old, 0, size, &consistency);
    assert_ok(tile_tree_prove_inclusion(tree, old - 1, size, &proof, &test_err));
    assert_same_proof(&proof, &inclusion);
    assert_ok(tile_tree_prove_consistency(tree, old, size, &proof, &test_err));
    assert_same_proof(&proof, &consistency);
    assert_ok(tile_tree_root(tree, old, &root, &test_err));
    assert_true(sha256_eq(&root, &defined_root));
}

TEST(proofs_are_as_defined_around_every_edge_of_a_tile)
{
    static const size_t sizes[] = { 1, 2, 3, 7, 255, 256, 257, 512, 777, 65535, 65536, 65537, LEAVES };
    plant(LEAVES, NULL);
    for (size_t head = 0; head < COUNT(sizes); head++) {
        struct tile_tree *tree = open_planted(sizes[head]);
        assert_ok(tree);
        for (size_t size = 0; size <= head; size++)
            for (size_t old = 0; old <= size; old++)
                assert_proofs_as_defined(tree, sizes[old], sizes[size]);
    }
}

TEST(proofs_in_the_order_of_the_log_read_each_tile_once)
{
    plant(LEAVES, NULL);
    struct tile_tree *tree = open_planted(LEAVES);
    struct proof proof;
    for (size_t index = 0; index < LEAVES; index += 31)
        assert_ok(tile_tree_prove_inclusion(tree, index, LEAVES, &proof, &test_err));
    assert_int_equal(reads, 258 + 2 + 1);
}

TEST(a_spoiled_tile_is_named_whichever_it_is)
{
    static const char *const paths[] = { "tile/0/001", "tile/0/257.p/8", "tile/1/000", "tile/1/001.p/1",
                                         "tile/2/000.p/1" };
    plant(LEAVES, NULL);
    for (size_t i = 0; i < COUNT(paths); i++) {
        assert_true(tile_from_path(str_from(paths[i]), &spoiled));
        struct tile_tree *tree = open_planted(LEAVES);
        struct sha256 leaf;
        assert_fails(tree && tile_tree_leaf(tree, 300, &leaf, &test_err), ERR_MISMATCH,
                     test_format("%s does not", paths[i]));
    }
}

TEST(nothing_is_proved_beyond_the_tree)
{
    plant(9, NULL);
    struct tile_tree *tree = open_planted(8), *empty = open_planted(0);
    struct proof proof;
    assert_fails(tile_tree_prove_inclusion(tree, 8, 8, &proof, &test_err), ERR_NOT_FOUND, "no entry 8");
    assert_fails(tile_tree_prove_inclusion(tree, 0, 9, &proof, &test_err), ERR_NOT_FOUND, "not 9");
    assert_fails(tile_tree_prove_inclusion(empty, 0, 0, &proof, &test_err), ERR_NOT_FOUND, "no entry 0");
    assert_fails(tile_tree_prove_consistency(tree, 5, 4, &proof, &test_err), ERR_NOT_FOUND, "not 5");
    assert_ok(tile_tree_prove_consistency(tree, 0, 8, &proof, &test_err) && proof.count == 0);
    assert_ok(tile_tree_continues(tree, tile_tree_head(empty), "it", &test_err));
    assert_fails(tile_tree_continues(empty, tile_tree_head(tree), "it", &test_err), ERR_MISMATCH,
                 "ends after 0");
}

static uint64_t vector_number(const json_t *row, const char *key)
{
    int64_t number = 0;
    assert_true(str_to_int(vector_str(row, key), &number));
    return (uint64_t)number;
}

/* The numbered happy paths are those of the tree in roots.json. */
static void assert_vectors(struct tile_tree *tree, const char *file, const char *first, const char *second,
                           bool (*prove)(struct tile_tree *, uint64_t, uint64_t, struct proof *,
                                         struct err *))
{
    size_t i, k, compared = 0;
    json_t *rows = vectors_json(file), *row, *hash;
    json_array_foreach(rows, i, row)
    {
        struct str name = vector_str(row, "name");
        if (!str_eat_suffix(&name, "/happy-path") || !str_is_digits(name))
            continue;
        struct proof proof, expected = { 0 };
        json_array_foreach(json_object_get(row, "proof"), k, hash)
            assert_true(base64_decode(str_from(json_string_value(hash)), &expected.hashes[expected.count++],
                                      SHA256_SIZE, &(size_t){ 0 }));
        assert_ok(prove(tree, vector_number(row, first), vector_number(row, second), &proof, &test_err));
        assert_same_proof(&proof, &expected);
        compared++;
    }
    assert_true(compared >= 5);
}

TEST(proofs_are_those_of_the_published_vectors)
{
    const json_t *texts = json_object_get(vectors_json("merkle/roots.json"), "leaf_hashes_hex");
    struct sha256 leaves[8];
    for (size_t i = 0; i < COUNT(leaves); i++)
        assert_true(sha256_from_hex(str_from(json_string_value(json_array_get(texts, i))), &leaves[i]));
    plant(COUNT(leaves), leaves);
    struct tile_tree *tree = open_planted(COUNT(leaves));
    assert_vectors(tree, "merkle/inclusion.json", "leafIdx", "treeSize", tile_tree_prove_inclusion);
    assert_vectors(tree, "merkle/consistency.json", "size1", "size2", tile_tree_prove_consistency);
}

TEST(a_tile_has_one_path)
{
    static const struct {
        const char *path;
        struct tile tile;
    } good[] = {
        { "tile/0/000", { 0, 0, 256 } },
        { "tile/7/999.p/255", { 7, 999, 255 } },
        { "tile/1/x001/000.p/1", { 1, 1000, 1 } },
        { "tile/entries/x001/x234/067", { TILE_ENTRIES, 1234067, 256 } },
    };
    static const char *const bad[] = {
        "",
        "tile/0",
        "tile/0/0",
        "tile/0/0000",
        "tile/00/000",
        "tile/-1/000",
        "tile/8/000",
        "/tile/0/000",
        "tile/0/000/",
        "tile/0/x000/001",
        "tile/0/001/000",
        "tile/0/x001",
        "tile/0/000.p",
        "tile/0/000.p/0",
        "tile/0/000.p/01",
        "tile/0/000.p/256",
        "tile/0/000.p/1/",
        "tile/data/000",
        "Tile/0/000",
        "tile/0/../000",
        "tile/8/0/000",
        "tile/0/x018/x446/x744/x073/x709/x551/616",
    };
    struct tile tile;
    for (size_t i = 0; i < COUNT(good); i++) {
        assert_string_equal(tile_path(good[i].tile).text, good[i].path);
        assert_true(tile_from_path(str_from(good[i].path), &tile));
        assert_true(tile.level == good[i].tile.level && tile.index == good[i].tile.index &&
                    tile.width == good[i].tile.width);
    }
    for (size_t i = 0; i < COUNT(bad); i++)
        if (tile_from_path(str_from(bad[i]), &tile))
            fail_msg("%s was taken", bad[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(proofs_are_as_defined_around_every_edge_of_a_tile),
        UNIT_TEST(proofs_in_the_order_of_the_log_read_each_tile_once),
        UNIT_TEST(a_spoiled_tile_is_named_whichever_it_is),
        UNIT_TEST(nothing_is_proved_beyond_the_tree),
        UNIT_TEST(proofs_are_those_of_the_published_vectors),
        UNIT_TEST(a_tile_has_one_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
