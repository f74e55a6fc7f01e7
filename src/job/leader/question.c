/* A scenario with `question: true` does what the rules may not allow, to see what comes of it. So
 * whatever its steps run into is its answer, and no failure of the provider's. */
#include "trial.h"

static bool names_an_error(const char *got)
{
    int status = STATUS_OK;
    struct error unknown;
    return text_starts_with(got, "error ") ||
           (status_parse(got + (*got == '-'), &status, &unknown) && status_is_error(status));
}

/* NULL if the question was never put. */
static const char *answer_of(const struct trial *trial)
{
    static const char *const by_kind[FAILURE_KIND_COUNT] = {
        [FAILURE_WRONG_RESULT] = "misbehaves", [FAILURE_CORRUPT] = "corrupts data",
        [FAILURE_TIMEOUT] = "hangs",           [FAILURE_HANG] = "hangs",
        [FAILURE_CRASH] = "crashes",
    };
    const char *verdict = json_get_text(trial->outcome, "verdict");
    int kind = text_index(failure_kind_names, json_get_text(trial->outcome, "kind"));
    if (text_equal(verdict, "pass"))
        return "works";
    if (trial->was_refused)
        return "refused cleanly";
    if (kind < 0 || !trial->has_begun || trial->hand.marks)
        return NULL;
    return kind == FAILURE_WRONG_RESULT && names_an_error(json_get_text(trial->outcome, "got"))
               ? "refused cleanly"
               : by_kind[kind];
}

void question_answer(struct trial *trial)
{
    const char *answer = answer_of(trial);
    if (!answer)
        return;
    json_t *failure = trial->outcome;
    trial->outcome = json_pack("{sssssO}", "verdict", "pass", "answer", answer, "message",
                               json_object_get(failure, "message"));
    json_object_set(trial->outcome, "backtrace", json_object_get(failure, "backtrace"));
    trial_observe(trial, "answer", answer);
    json_decref(failure);
}
