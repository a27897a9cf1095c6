#include "policy/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#define JIT_STACK_START (32 * KIB)

struct searcher {
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack; /* null where there is no JIT */
};

struct pattern pattern_of(struct str text)
{
    return (struct pattern){ .text = text, .lock = PTHREAD_MUTEX_INITIALIZER };
}

void pattern_release(struct pattern *pattern)
{
    pcre2_code_free(pattern->code);
    pthread_mutex_destroy(&pattern->lock);
}

static bool fail(int code, enum err_kind kind, struct err *err)
{
    PCRE2_UCHAR message[sizeof err->text] = "";
    pcre2_get_error_message(code, message, sizeof message);
    return err_set(err, kind, "%s", (const char *)message);
}

bool pattern_compile(struct pattern *pattern, struct err *err)
{
    LOCK(&pattern->lock);
    if (pattern->code)
        return true;
    int code;
    PCRE2_SIZE offset;
    pattern->code = pcre2_compile((PCRE2_SPTR)pattern->text.ptr, pattern->text.len,
                                  PCRE2_MULTILINE | PCRE2_NEVER_UTF, &code, &offset, NULL);
    if (!pattern->code)
        return fail(code, code == PCRE2_ERROR_HEAP_FAILED ? ERR_SYSTEM : ERR_INVALID, err);
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); /* if it fails, pcre2_match interprets */
    return true;
}

struct searcher *searcher_new(struct err *err)
{
    AUTO(searcher_free) struct searcher *searcher = calloc(1, sizeof *searcher);
    if (!searcher || !(searcher->match = pcre2_match_data_create(1, NULL)) ||
        !(searcher->context = pcre2_match_context_create(NULL))) {
        err_no_memory(err);
        return NULL;
    }
    searcher->stack = pcre2_jit_stack_create(JIT_STACK_START, PATTERN_MEMORY_MAX, NULL);
    pcre2_jit_stack_assign(searcher->context, NULL, searcher->stack);
    pcre2_set_match_limit(searcher->context, PATTERN_STEPS_MAX);
    pcre2_set_heap_limit(searcher->context, PATTERN_MEMORY_MAX / KIB);
    return TAKE(searcher);
}

void searcher_free(struct searcher *searcher)
{
    if (!searcher)
        return;
    pcre2_jit_stack_free(searcher->stack);
    pcre2_match_context_free(searcher->context);
    pcre2_match_data_free(searcher->match);
    free(searcher);
}

bool pattern_find(struct pattern *pattern, struct searcher *searcher, struct str subject, size_t from,
                  struct hit *out, struct err *err)
{
    if (!pattern_compile(pattern, err))
        return false;
    int code = pcre2_match(pattern->code, (PCRE2_SPTR)(subject.len ? subject.ptr : ""), subject.len, from,
                           PCRE2_NOTEMPTY, searcher->match, searcher->context);
    if (code < 0 && code != PCRE2_ERROR_NOMATCH)
        return fail(code, code == PCRE2_ERROR_NOMEMORY ? ERR_SYSTEM : ERR_TOO_BIG, err);
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(searcher->match);
    *out = code < 0 ? (struct hit){ 0 } : (struct hit){ true, ends[0], ends[1] };
    return true;
}
