#include "support/unit.h"

#include "base/encoding.h"
#include "base/merkle.h"

#include <stdlib.h>

#define LEAVES 40
#define PROOF_MAX 70

static struct sha256 leaves[LEAVES];

static void make_leaves(void)
{
    for (size_t i = 0; i < LEAVES; i++)
        leaves[i] = merkle_leaf((struct str){ (char[]){ (char)i }, 1 });
}

/* The recursive definitions of RFC 6962, as a model. */
static size_t split(size_t count)
{
    size_t left = 1;
    while (left * 2 < count)
        left *= 2;
    return left;
}

static struct sha256 model_root(const struct sha256 *first, size_t count)
{
    if (count == 1)
        return *first;
    struct sha256 left = model_root(first, split(count));
    struct sha256 right = model_root(first + split(count), count - split(count));
    return sha256_of_parts((struct str[]){ STR("\x01"), sha256_bytes(&left), sha256_bytes(&right) }, 3);
}

static size_t model_inclusion(size_t index, const struct sha256 *first, size_t count, struct sha256 *proof)
{
    if (count == 1)
        return 0;
    size_t left = split(count);
    size_t length = index < left ? model_inclusion(index, first, left, proof)
                                 : model_inclusion(index - left, first + left, count - left, proof);
    proof[length] = index < left ? model_root(first + left, count - left) : model_root(first, left);
    return length + 1;
}

static size_t model_consistency(size_t old, const struct sha256 *first, size_t count, struct sha256 *proof)
{
    if (old == count) {
        proof[0] = model_root(first, count);
        return first != leaves;
    }
    size_t left = split(count);
    size_t length = old <= left ? model_consistency(old, first, left, proof)
                                : model_consistency(old - left, first + left, count - left, proof);
    proof[length] = old <= left ? model_root(first + left, count - left) : model_root(first, left);
    return length + 1;
}

TEST(a_tree_stored_after_every_append_has_the_defined_root)
{
    make_leaves();
    struct merkle_tree tree = { 0 };
    for (size_t size = 1; size <= LEAVES; size++) {
        struct merkle_tree restored = { 0 };
        assert_true(merkle_restore(tree.size, merkle_peaks(&tree), &restored));
        merkle_append(&restored, &leaves[size - 1]);
        tree = restored;
        struct sha256 root = merkle_root(&tree), expected = model_root(leaves, size);
        assert_int_equal(tree.size, size);
        assert_true(sha256_eq(&root, &expected));
    }
}

TEST(peaks_must_fit_the_size)
{
    struct merkle_tree tree = { .size = 5 }, out;
    assert_int_equal(merkle_peaks(&tree).len, 2 * SHA256_SIZE);
    assert_false(merkle_restore(4, merkle_peaks(&tree), &out));
    assert_false(merkle_restore(7, merkle_peaks(&tree), &out));
    assert_false(merkle_restore(5, str_skip(merkle_peaks(&tree), 1), &out));
    assert_true(merkle_restore(0, STR_NONE, &out));
    assert_int_equal(out.size, 0);
}

TEST(inclusion_proofs_hold_only_as_made)
{
    make_leaves();
    for (size_t size = 2; size <= LEAVES; size++) {
        struct sha256 root = model_root(leaves, size), hashes[PROOF_MAX] = { 0 };
        for (size_t index = 0; index < size; index++) {
            const struct sha256 *leaf = &leaves[index];
            size_t count = model_inclusion(index, leaves, size, hashes);
            assert_true(
                merkle_verify_inclusion(index, leaf, size, &root, (struct merkle_proof){ hashes, count }));
            assert_false(merkle_verify_inclusion(index ^ 1, leaf, size, &root,
                                                 (struct merkle_proof){ hashes, count }));
            assert_false(merkle_verify_inclusion(index, leaf, size, &root,
                                                 (struct merkle_proof){ hashes, count - 1 }));
            assert_false(merkle_verify_inclusion(index, leaf, size, &root,
                                                 (struct merkle_proof){ hashes, count + 1 }));
        }
    }
}

TEST(an_inclusion_proof_gives_the_earlier_roots_that_it_passes)
{
    make_leaves();
    struct sha256 roots[LEAVES + 1], hashes[PROOF_MAX], root;
    for (size_t size = 1; size <= LEAVES; size++) {
        roots[size] = model_root(leaves, size);
        for (size_t index = 0; index < size; index++) {
            struct merkle_proof proof = { hashes, model_inclusion(index, leaves, size, hashes) };
            for (size_t old = 1; old < size; old++) {
                if (merkle_earlier_root(index, &leaves[index], size, proof, old, &root))
                    assert_true(sha256_eq(&root, &roots[old]));
                else
                    assert_true(old != index && old != index + 1);
            }
        }
    }
}

TEST(consistency_proofs_hold_only_as_made)
{
    make_leaves();
    for (size_t size = 1; size <= LEAVES; size++) {
        for (size_t old = 1; old <= size; old++) {
            struct sha256 root = model_root(leaves, size), old_root = model_root(leaves, old),
                          hashes[PROOF_MAX];
            struct merkle_proof proof = { hashes, model_consistency(old, leaves, size, hashes) };
            assert_true(merkle_verify_consistency(old, &old_root, size, &root, proof));
            assert_false(merkle_verify_consistency(old, &leaves[1], size, &root, proof));
            assert_false(merkle_verify_consistency(old, &old_root, size, &leaves[1], proof));
            hashes[proof.count++] = root;
            assert_false(merkle_verify_consistency(old, &old_root, size, &root, proof));
        }
    }
}

static const char *item(const json_t *vectors, const char *list, size_t index)
{
    return json_string_value(json_array_get(json_object_get(vectors, list), index));
}

TEST(root_vectors)
{
    json_t *vectors = vectors_json("merkle/roots.json");
    struct merkle_tree tree = { 0 };
    for (size_t size = 0; item(vectors, "root_by_size_hex", size); size++) {
        if (size) {
            char entry[16];
            struct str hex = str_from(item(vectors, "leaves_hex", size - 1));
            assert_true(hex.len <= 2 * sizeof entry && hex_decode(hex, entry, hex.len / 2));
            struct sha256 leaf = merkle_leaf((struct str){ entry, hex.len / 2 });
            assert_string_equal(sha256_hex(&leaf).text, item(vectors, "leaf_hashes_hex", size - 1));
            merkle_append(&tree, &leaf);
        }
        struct sha256 root = merkle_root(&tree);
        assert_string_equal(sha256_hex(&root).text, item(vectors, "root_by_size_hex", size));
    }
    assert_int_equal(tree.size, 8);
}

/* Some vectors hold bytes of another length. Their digest stands in: equal for equal bytes, else wrong. */
static struct sha256 vector_hash(const json_t *base64)
{
    struct str text = str_from(json_string_value(base64));
    struct sha256 hash;
    size_t size;
    return base64_decode(text, hash.bytes, SHA256_SIZE, &size) && size == SHA256_SIZE ? hash
                                                                                      : sha256_of(text);
}

static struct merkle_proof vector_proof(const json_t *vector)
{
    const json_t *list = json_object_get(vector, "proof");
    struct sha256 *hashes = ARENA_NEW(test_arena, struct sha256, json_array_size(list), &test_err);
    for (size_t i = 0; i < json_array_size(list); i++)
        hashes[i] = vector_hash(json_array_get(list, i));
    return (struct merkle_proof){ hashes, json_array_size(list) };
}

static uint64_t vector_size(const json_t *vector, const char *key)
{
    return strtoull(vector_str(vector, key).ptr, NULL, 10);
}

static bool verify_inclusion(const json_t *vector)
{
    /* An empty leaf hash cannot be put into a struct sha256, so whoever reads a proof refuses it. */
    if (!vector_str(vector, "leafHash").len)
        return false;
    struct sha256 leaf = vector_hash(json_object_get(vector, "leafHash"));
    struct sha256 root = vector_hash(json_object_get(vector, "root"));
    return merkle_verify_inclusion(vector_size(vector, "leafIdx"), &leaf, vector_size(vector, "treeSize"),
                                   &root, vector_proof(vector));
}

static bool verify_consistency(const json_t *vector)
{
    struct sha256 old_root = vector_hash(json_object_get(vector, "root1"));
    struct sha256 new_root = vector_hash(json_object_get(vector, "root2"));
    return merkle_verify_consistency(vector_size(vector, "size1"), &old_root, vector_size(vector, "size2"),
                                     &new_root, vector_proof(vector));
}

static void run_proof_vectors(const char *name, bool (*verify)(const json_t *))
{
    json_t *vectors = vectors_json(name);
    assert_true(json_array_size(vectors) > 0);
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        if (verify(vector) == json_is_true(json_object_get(vector, "wantErr")))
            fail_msg("%s", vector_str(vector, "name").ptr);
    }
}

TEST(inclusion_vectors)
{
    run_proof_vectors("merkle/inclusion.json", verify_inclusion);
}

TEST(consistency_vectors)
{
    run_proof_vectors("merkle/consistency.json", verify_consistency);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_tree_stored_after_every_append_has_the_defined_root),
        UNIT_TEST(peaks_must_fit_the_size),
        UNIT_TEST(inclusion_proofs_hold_only_as_made),
        UNIT_TEST(an_inclusion_proof_gives_the_earlier_roots_that_it_passes),
        UNIT_TEST(consistency_proofs_hold_only_as_made),
        UNIT_TEST(root_vectors),
        UNIT_TEST(inclusion_vectors),
        UNIT_TEST(consistency_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
