#include "ranks.h"

#include "fabdiag/util/number_list.h"

int rank_compare(const void *left, const void *right)
{
    return COMPARE(*(const int *)left, *(const int *)right);
}

void rank_list_sort(struct rank_list *ranks)
{
    if (ranks->all.count)
        qsort(ranks->all.items, ranks->all.count, sizeof *ranks->all.items, rank_compare);
}

json_t *rank_list_to_json(const struct rank_list *ranks)
{
    json_t *list = json_array();
    ARRAY_EACH(rank, ranks->all)
        json_array_append_new(list, json_integer(*rank));
    return list;
}

struct phrase rank_list_phrase(const struct rank_list *ranks)
{
    return number_list_phrase("rank", ranks->all.items, ranks->all.count);
}

json_t *rank_list_finding(const struct rank_list *ranks, const char *kind, char *message)
{
    json_t *list = rank_list_to_json(ranks);
    json_t *finding = json_pack("{sssOsoso}", "kind", kind, "ranks", list, "subjects", list,
                                "message", json_text(message));
    free(message);
    return finding;
}
