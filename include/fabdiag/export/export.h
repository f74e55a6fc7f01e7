/* export.h - a bug report for one failed case: a summary, the scenario, and a C program that needs
 * only libfabric. It is made from the results and the scenario alone, and runs nothing. */
#ifndef FABDIAG_EXPORT_EXPORT_H
#define FABDIAG_EXPORT_EXPORT_H

#include "fabdiag/params/params.h"
#include "fabdiag/scenario/selection.h"

#define EXPORT_SUMMARY "report.md"
#define EXPORT_SCENARIO "scenario.yaml"
#define EXPORT_PROGRAM "reproduce.c"

/* All borrowed. The JSON may be anybody's, so nothing in it is trusted. */
struct bug {
    const struct scenario_case *point;
    const json_t *run;           /* the results document */
    const json_t *result;        /* one of its cases */
    const struct params *params; /* those of that run */
    const char *system;          /* the kernel and machine, or NULL if they are not known */
};

/* What the program cannot express, each with its file and line. Release with free(all.items). */
struct refusals {
    ARRAY(struct error) all;
};

/* False if the case's report would replace a file of the selection, or any that is the user's. */
bool export_check_folder(const struct selection *selection, const struct scenario_case *point,
                         const char *folder, struct error *error);
/* After that check. Creates the folder if need be, and replaces each file atomically. With refusals
 * there is no program, but the rest is written. False if something could not be read or written. */
bool export_write(const struct bug *bug, const char *folder, struct refusals *refusals,
                  struct error *error);

/* The shell command that compiles and runs the program, in its folder. The caller frees it. */
char *export_command(const struct bug *bug);

#endif
