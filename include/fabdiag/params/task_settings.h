/* task_settings.h - tasks of one host whose FI_* variables differ. */
#ifndef FABDIAG_PARAMS_TASK_SETTINGS_H
#define FABDIAG_PARAMS_TASK_SETTINGS_H

#include "fabdiag/util/json.h"

/* This task's variables, each as it may be printed or, if it is a secret, as a digest. */
json_t *task_settings_describe(void);

/* `variants` is an array with each distinct description of one host, and the tasks that have it. */
void task_settings_add(json_t *variants, uint32_t task, json_t *settings);

/* An array of what differs among them; see "differences" in fabdiag-results(5). */
json_t *task_settings_compare(const json_t *variants, const char *host);

#endif
