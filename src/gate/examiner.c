#include "gate/examiner.h"

#include "gate/attest.h"
#include "gate/inspect.h"
#include "gate/strip.h"

static bool strip_file(struct gate *gate, struct package *package, const struct listed_file *file,
                       int64_t deadline_ms, struct err *err)
{
    AUTO(download_close) struct download original = DOWNLOAD_NONE;
    AUTO(download_close) struct download copy = DOWNLOAD_NONE;
    return download_open(gate, package, file, deadline_ms, &original, err) &&
           strip_open(gate, package, file, &original, deadline_ms, &copy, err);
}

static bool answer(struct gate *gate, struct mandate *mandate, struct package *package,
                   struct question question, int64_t deadline_ms, struct err *err)
{
    switch (question.kind) {
    case QUESTION_CONTENTS:
        return inspect_file(gate, mandate->rulebook, package, question.file, deadline_ms, err);
    case QUESTION_PROVENANCE:
        return attest_file(gate, mandate, package, question.file, deadline_ms, err);
    default:
        return strip_file(gate, package, question.file, deadline_ms, err);
    }
}

bool examiner_answer(struct gate *gate, struct mandate *mandate, struct package *package,
                     const struct listed_file *judged, struct question question, int64_t deadline_ms,
                     struct err *err)
{
    if (answer(gate, mandate, package, question, deadline_ms, err))
        return true;
    if (question.file == judged)
        return false;
    err_wrap(err, "it is under suspect_age, and must be compared with " STR_FMT,
             STR_ARG(question.file->name));
    return err->kind == ERR_MISMATCH && err_as(err, ERR_UPSTREAM);
}
