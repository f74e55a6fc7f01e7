/* Prints the catalogue as defects.tsv, so that the tests cannot fall out of step with it. */
#include "planted/defect.h"

#include <stdio.h>

int main(void)
{
    const struct defect *defect;
    for (size_t i = 0; (defect = defect_at(i)); i++)
        printf("%s\t%s\t%s\t%s\n", defect->name, defect->subject, defect->base, defect->sentence);
    return fflush(stdout) != 0;
}
