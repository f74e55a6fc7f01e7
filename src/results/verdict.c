#include "fabdiag/results/verdict.h"

const char *const verdict_names[] = {"", "pass", "fail", "skip", "known", "invalid", "fatal", NULL};
const char *const stage_names[] = {"set-up", "steps", "closing", NULL};

enum verdict verdict_parse(const char *name)
{
    int index = text_index(verdict_names, name);
    return index >= VERDICT_PASS && index <= VERDICT_KNOWN ? (enum verdict)index : VERDICT_NONE;
}
