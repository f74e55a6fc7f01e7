/* The planted provider: the base, with the one defect that PLANTED_DEFECT names. */
#include "defect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct hooks *choose_hooks(void)
{
    static const struct hooks transparent;
    const char *name = getenv("PLANTED_DEFECT");
    if (!name || !*name)
        return &transparent;
    const struct defect *defect;
    for (size_t i = 0; (defect = defect_at(i)); i++)
        if (strcmp(defect->name, name) == 0)
            return &defect->hooks;
    fprintf(stderr, "planted: unknown defect '%s' in PLANTED_DEFECT\n", name);
    return NULL;
}

const struct wrapper wrapper = {"planted", "PLANTED_BASE", choose_hooks};
