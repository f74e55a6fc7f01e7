#include "fabdiag/protocol/results.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

bool results_are_triage(const json_t *document)
{
    return text_equal(json_get_text(document, "format"), "fabdiag-triage/1");
}

json_t *results_of_cases(const json_t *document)
{
    if (!results_are_triage(document))
        return (json_t *)document;
    json_t *smoke = json_object_get(document, "smoke");
    return json_is_null(smoke) ? NULL : smoke;
}

int64_t results_count_unreached(const json_t *results)
{
    int64_t ended = (int64_t)json_array_size(json_object_get(results, "cases"));
    return LARGER(json_get_integer(results, "total"), ended) - ended;
}
