#include "symptom.h"

#include "fabdiag/util/memory.h"

#include <string.h>

/* What follows these is detail. */
static size_t head_length(const char *message)
{
    static const char *const ends[] = {";",     ":",         " instead of", ", though",
                                       ", but", " for rank", " holds rank"};
    size_t length = strlen(message);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const char *end = strstr(message, ends[i]);
        length = end ? SMALLER(length, (size_t)(end - message)) : length;
    }
    return length;
}

static void append_essence(struct phrase *symptom, const char *message)
{
    static const char *const fillers[] = {"of",   "to",       "from",  "with", "tag",
                                          "rank", "byte",     "bytes", "KiB",  "MiB",
                                          "any",  "untagged", NULL};
    char *head = text_format("%.*s", (int)head_length(message), message);
    char *rest = NULL;
    bool is_aside = false;
    for (char *word = strtok_r(head, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest)) {
        is_aside |= *word == '(';
        if (!is_aside && !strpbrk(word, "0123456789") && text_index(fillers, word) < 0)
            text_append(symptom->text, sizeof symptom->text, " %s", word);
        is_aside &= !strchr(word, ')');
    }
    free(head);
}

struct phrase symptom_of(const json_t *result)
{
    const char *kind = json_get_text(result, "kind");
    bool is_skip = text_equal(json_get_text(result, "verdict"), "skip");
    if ((!*kind && !is_skip) || json_object_get(result, "disturbed"))
        return (struct phrase){""};
    /* A blocking wait that outlasts its time may only be how some other timeout shows. */
    if (text_equal(kind, "hang") && text_equal(json_get_text(result, "call"), "fi_cq_sread"))
        kind = "timeout";
    struct phrase symptom = phrase("%s", is_skip ? "skip" : kind);
    /* In which call a rank dies or sticks, and which of two operations is named as late, is often a
     * matter of timing. */
    if (!text_equal(kind, "crash") && !text_equal(kind, "hang") && !text_equal(kind, "timeout"))
        append_essence(&symptom, json_get_text(result, "message"));
    return symptom;
}
