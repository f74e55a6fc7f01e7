#include "symptom.h"

#include "fabdiag/protocol/atomic.h"
#include "fabdiag/util/memory.h"

#include <string.h>

/* What follows these is detail. */
static size_t head_length(const char *message)
{
    static const char *const ends[] = {";",     ":",         " instead of", ", though",
                                       ", but", " for rank", " holds rank", ", which no order"};
    size_t length = strlen(message);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const char *end = strstr(message, ends[i]);
        length = end ? SMALLER(length, (size_t)(end - message)) : length;
    }
    return length;
}

/* Shrinking may change these. */
static bool is_operator_or_type(const char *word)
{
    return text_index(atomic_op_names, word) >= 0 || text_index(atomic_type_names, word) >= 0;
}

static void append_key_words(struct phrase *symptom, const char *message)
{
    static const char *const fillers[] = {"of",   "to",       "from",     "with",      "tag",
                                          "rank", "byte",     "bytes",    "KiB",       "MiB",
                                          "any",  "untagged", "fetching", "comparing", NULL};
    char *head = text_format("%.*s", (int)head_length(message), message);
    char *rest = NULL;
    bool is_aside = false;
    bool is_of_atomic = false;
    for (char *word = strtok_r(head, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest)) {
        is_aside |= *word == '(';
        is_of_atomic |= text_equal(word, "atomic");
        if (!is_aside && !strpbrk(word, "0123456789") && text_index(fillers, word) < 0 &&
            !(is_of_atomic && is_operator_or_type(word)))
            text_append(symptom->text, sizeof symptom->text, " %s", word);
        is_aside &= !strchr(word, ')');
    }
    free(head);
}

struct phrase symptom_of(const struct result *result)
{
    enum failure_kind kind = result->kind;
    bool is_skip = result->verdict == VERDICT_SKIP;
    if ((kind == FAILURE_NONE && !is_skip) || result->disturbed)
        return (struct phrase){""};
    /* A blocking wait that outlasts its time may only be how some other timeout shows. */
    if (kind == FAILURE_HANG && text_equal(result->call, "fi_cq_sread"))
        kind = FAILURE_TIMEOUT;
    struct phrase symptom = phrase("%s", is_skip ? "skip" : failure_kind_names[kind]);
    /* Timing often decides in which call a rank dies or hangs, and which operation is late. */
    if (kind != FAILURE_CRASH && kind != FAILURE_HANG && kind != FAILURE_TIMEOUT)
        append_key_words(&symptom, result->message);
    return symptom;
}
