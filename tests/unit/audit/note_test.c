#include "support/unit.h"

#include "audit/signer.h"

#define KEY "AddamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea"
#define TEXT "one\n\ntwo\n"
#define DASH "\xe2\x80\x94"
#define STRANGER DASH " witness.example AAAAAAAAAAAA\n"

static struct verifier key;
static struct note note;

/* TEXT's signature line by a new key, which is left in `key`. */
static const char *signature_line(const char *key_file)
{
    AUTO(signer_free) struct signer *signer = signer_open(test_path(key_file), true, &test_err);
    uint8_t signature[NOTE_SIGNATURE_SIZE];
    assert_ok(signer && signer_sign(signer, STR(TEXT), signature, &test_err));
    key = *signer_verifier(signer);
    struct buf line = buf_start(test_arena, KIB);
    buf_add_note_signature(&line, &key, signature);
    return line.ptr;
}

static bool open_joined(const char *start, const char *middle, const char *end)
{
    struct str bytes;
    assert_ok(arena_printf(test_arena, &bytes, &test_err, "%s%s%s", start, middle, end));
    return note_open(bytes, &key, 1, &note, &test_err);
}

TEST(a_verifier_key_is_written_as_it_was_read)
{
    assert_ok(verifier_parse(STR(" log.example+814a2008+" KEY "\r\n"), &key, &test_err));
    assert_string_equal(key.name, "log.example");
    struct buf text = BUF_ON_STACK(KIB);
    buf_add_verifier(&text, &key);
    assert_str(buf_text(&text), "log.example+814a2008+" KEY);
}

TEST(bad_verifier_keys_are_refused)
{
    static const char *const cases[][2] = {
        { "", "NAME+ID+KEY" },
        { "log.example+814a2008", "NAME+ID+KEY" },
        { "+814a2008+" KEY, "NAME+ID+KEY" },
        { "log example+814a2008+" KEY, "NAME+ID+KEY" },
        { "log\xc2\xa0.example+814a2008+" KEY, "NAME+ID+KEY" },
        { "log.example+1234567+" KEY, "NAME+ID+KEY" },
        { "log.example+814a2008+" KEY "AAAA", "NAME+ID+KEY" },
        { "log.example+814a2008+AgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA", "NAME+ID+KEY" },
        { KEY KEY KEY "+814a2008+" KEY, "NAME+ID+KEY" },
        { "log.example+00000000+" KEY, "id does not belong" },
        { "other.example+814a2008+" KEY, "id does not belong" },
        { "PRIVATE+KEY+log.example+814a2008+" KEY, "private key" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(verifier_parse(str_from(cases[i][0]), &key, &test_err), ERR_INVALID, cases[i][1]);
        assert_false(str_contains(str_from(test_err.text), KEY));
    }
}

TEST(signatures_by_strangers_are_skipped)
{
    const char *other = signature_line("other.key"), *line = signature_line("log.key");
    assert_ok(open_joined(TEXT "\n" STRANGER, line, other));
    assert_str(note.text, TEXT);
    assert_int_equal(note.signed_count, 1);
    assert_ptr_equal(note.signed_by[0], &key);
    assert_fails(open_joined(TEXT "\n", STRANGER, other), ERR_MISMATCH, "known key");
}

TEST(final_newlines_do_not_matter)
{
    const char *line = signature_line("log.key");
    assert_ok(open_joined(TEXT "\n", test_cstr(str_trim(str_from(line))), ""));
    assert_ok(open_joined(TEXT "\n", line, "\n\n"));
}

TEST(one_bad_signature_by_a_known_key_spoils_the_note)
{
    const char *line = signature_line("log.key");
    struct buf bad = buf_start(test_arena, KIB);
    buf_add_note_signature(&bad, &key, (uint8_t[NOTE_SIGNATURE_SIZE]){ 0 });
    assert_fails(open_joined(TEXT "\n", line, bad.ptr), ERR_MISMATCH, "is bad");
    assert_fails(open_joined("x" TEXT "\n", line, ""), ERR_MISMATCH, "is bad");
}

TEST(malformed_notes_are_invalid)
{
    static const char *const around[][2] = {
        { "", "" },
        { "one\n", "" },
        { "\t" TEXT "\n", "" },
        { "\xff" TEXT "\n", "" },
        { TEXT "\n", "- witness.example AAAAAAAA\n" },
        { TEXT "\n", DASH " witness.example\n" },
        { TEXT "\n", DASH " witness+example AAAAAAAA\n" },
        { TEXT "\n", DASH " witness.example AAAAAA==\n" },
        { TEXT "\n", DASH " witness.example AAAAAAAA!!!!\n" },
    };
    const char *line = signature_line("log.key");
    assert_fails(note_open(STR_NONE, &key, 1, &note, &test_err), ERR_INVALID, "not a signed note");
    for (size_t i = 0; i < COUNT(around); i++)
        assert_fails(open_joined(around[i][0], line, around[i][1]), ERR_INVALID, "not a signed note");
}

TEST(signatures_and_size_are_limited)
{
    const char *line = signature_line("log.key");
    struct buf strangers = buf_start(test_arena, 2 * NOTE_MAX);
    for (int i = 1; i < NOTE_SIGNATURES_MAX; i++)
        buf_adds(&strangers, STRANGER);
    assert_ok(open_joined(TEXT "\n", line, strangers.ptr));
    assert_fails(open_joined(TEXT "\n" STRANGER, line, strangers.ptr), ERR_INVALID, "over 100 signatures");
    while (strangers.len <= NOTE_MAX)
        buf_adds(&strangers, STRANGER);
    assert_fails(open_joined(TEXT "\n", line, strangers.ptr), ERR_INVALID, "bytes");
}

TEST(the_example_of_the_specification_opens)
{
    assert_ok(verifier_parse(vectors_text("merkle/signed-note.vkey"), &key, &test_err));
    assert_ok(note_open(vectors_text("merkle/signed-note.txt"), &key, 1, &note, &test_err));
    assert_str(note.text, "This is an example message.\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_verifier_key_is_written_as_it_was_read),
        UNIT_TEST(bad_verifier_keys_are_refused),
        UNIT_TEST(signatures_by_strangers_are_skipped),
        UNIT_TEST(final_newlines_do_not_matter),
        UNIT_TEST(one_bad_signature_by_a_known_key_spoils_the_note),
        UNIT_TEST(malformed_notes_are_invalid),
        UNIT_TEST(signatures_and_size_are_limited),
        UNIT_TEST(the_example_of_the_specification_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
