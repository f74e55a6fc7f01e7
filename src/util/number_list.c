#include "fabdiag/util/number_list.h"

#include <string.h>

enum {
    LONGEST_LIST = 100
};

struct phrase number_list_phrase(const char *noun, const int *numbers, size_t count)
{
    struct phrase list = phrase("%s%s ", noun, count == 1 ? "" : "s");
    size_t first = 0;
    for (size_t last = 0; first < count && strlen(list.text) < LONGEST_LIST; first = ++last) {
        while (last + 1 < count && numbers[last + 1] - 1 == numbers[last])
            last++;
        text_append(list.text, sizeof list.text, last > first ? "%s%d-%d" : "%s%d",
                    first ? "," : "", numbers[first], numbers[last]);
    }
    if (first < count)
        text_append(list.text, sizeof list.text, " and %zu more", count - first);
    return list;
}
