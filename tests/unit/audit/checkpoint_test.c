#include "support/unit.h"

#include "audit/checkpoint.h"
#include "base/fs.h"
#include "base/thread.h"

#define EMPTY_ROOT "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="

static struct checkpoint opened;

static struct signer *log_signer(void)
{
    const char *path = test_path("log.key");
    struct str key = STR("PRIVATE+KEY+log.example+814a2008+AZ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g");
    assert_ok(fs_replace(path, key, 0600, &test_err));
    struct signer *signer = signer_open(path, false, &test_err);
    assert_ok(signer);
    return signer;
}

static struct buf signed_note(const struct signer *signer, const char *text)
{
    uint8_t signature[NOTE_SIGNATURE_SIZE];
    assert_ok(signer_sign(signer, str_from(text), signature, &test_err));
    struct buf note = buf_start(test_arena, KIB);
    buf_addf(&note, "%s\n", text);
    buf_add_note_signature(&note, signer_verifier(signer), signature);
    return note;
}

static bool open_with(const struct signer *signer, struct buf note)
{
    return checkpoint_open(buf_text(&note), signer_verifier(signer), 1, &opened, &test_err);
}

TEST(a_checkpoint_has_the_standard_form)
{
    AUTO(signer_free) struct signer *signer = log_signer();
    struct checkpoint checkpoint = { 42, sha256_of(STR("")) };
    struct buf note = BUF_ON_STACK(CHECKPOINT_MAX);
    assert_ok(checkpoint_sign(signer, &checkpoint, &note, &test_err));
    assert_str(
        buf_text(&note),
        "log.example\n42\n" EMPTY_ROOT "\n\n\xe2\x80\x94 log.example "
        "gUogCOnkpAeqK07HpyfNLweOZ50xuL1Cxn0gpAK3RmAJpLwJx3PaK1cjOrZXGAB54f5fb2WUvVylazkAZO+stft03go=\n");
    assert_ok(open_with(signer, note));
    assert_int_equal(opened.size, 42);
    assert_true(sha256_eq(&opened.root, &checkpoint.root));

    struct buf small = buf_start(test_arena, note.len - 1);
    assert_fails(checkpoint_sign(signer, &checkpoint, &small, &test_err), ERR_TOO_BIG, "limit");
}

TEST(no_byte_can_change_unnoticed)
{
    AUTO(signer_free) struct signer *signer = log_signer();
    struct buf note = signed_note(signer, "log.example\n42\n" EMPTY_ROOT "\n");
    for (size_t i = 0; i < note.len; i++) {
        note.ptr[i] ^= 1;
        assert_false(open_with(signer, note));
        note.ptr[i] ^= 1;
    }
    note.ptr[strlen("log.example\n")] = '5';
    assert_fails(open_with(signer, note), ERR_MISMATCH, "is bad");
}

TEST(the_origin_must_name_the_key_that_signed)
{
    AUTO(signer_free) struct signer *signer = log_signer();
    AUTO(signer_free) struct signer *other = signer_open(test_path("other.key"), true, &test_err);
    const struct verifier both[] = { *signer_verifier(other), *signer_verifier(signer) };
    struct buf honest = signed_note(signer, "log.example\n1\n" EMPTY_ROOT "\n");
    struct buf posing = signed_note(other, "log.example\n1\n" EMPTY_ROOT "\n");
    assert_ok(checkpoint_open(buf_text(&honest), both, 2, &opened, &test_err));
    assert_fails(checkpoint_open(buf_text(&posing), both, 2, &opened, &test_err), ERR_MISMATCH, "origin");
    assert_fails(open_with(other, honest), ERR_MISMATCH, "known key");
}

TEST(signed_text_that_is_no_checkpoint_is_invalid)
{
    static const char *const texts[] = {
        "log.example\n",
        "log.example\n1\n",
        "\n1\n" EMPTY_ROOT "\n",
        "log.example\n01\n" EMPTY_ROOT "\n",
        "log.example\n-1\n" EMPTY_ROOT "\n",
        "log.example\n99999999999999999999\n" EMPTY_ROOT "\n",
        "log.example\n1\nAAA=\n",
        "log.example\n1\n47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU\n",
        "log.example\n1\n" EMPTY_ROOT "\n\nmore\n",
    };
    AUTO(signer_free) struct signer *signer = log_signer();
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_fails(open_with(signer, signed_note(signer, texts[i])), ERR_INVALID, "not a checkpoint");
    assert_ok(open_with(signer, signed_note(signer, "log.example\n0\n" EMPTY_ROOT "\nan extension\n")));
    assert_int_equal(opened.size, 0);
}

/* Gives its argument back if all went well. */
static void *sign_repeatedly(void *signer)
{
    struct err err;
    for (struct checkpoint in = { 0 }, out; in.size < 50; in.size++) {
        struct buf note = BUF_ON_STACK(CHECKPOINT_MAX);
        if (!checkpoint_sign(signer, &in, &note, &err) ||
            !checkpoint_open(buf_text(&note), signer_verifier(signer), 1, &out, &err) || out.size != in.size)
            return NULL;
    }
    return signer;
}

TEST(threads_share_a_signer)
{
    AUTO(signer_free) struct signer *signer = log_signer();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++)
        assert_ok(thread_start(&threads[i], "sign", sign_repeatedly, signer, &test_err));
    size_t succeeded = 0;
    for (size_t i = 0; i < COUNT(threads); i++) {
        void *result;
        succeeded += pthread_join(threads[i], &result) == 0 && result;
    }
    assert_int_equal(succeeded, COUNT(threads));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_checkpoint_has_the_standard_form),
        UNIT_TEST(no_byte_can_change_unnoticed),
        UNIT_TEST(the_origin_must_name_the_key_that_signed),
        UNIT_TEST(signed_text_that_is_no_checkpoint_is_invalid),
        UNIT_TEST(threads_share_a_signer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
