/* settings.h - libfabric's variables in this process's environment, each as name to text. */
#ifndef FABDIAG_JOB_SETTINGS_H
#define FABDIAG_JOB_SETTINGS_H

#include "fabdiag/util/json.h"

/* All whose names start with FI_, in any letter case. Secret values are hidden. */
json_t *settings_of_environment(void);
/* Takes the values of secret variables, of any prefix, out of what a provider has printed. */
void settings_hide_in_log(json_t *lines);
/* Those of them that the library defines. */
json_t *settings_in_effect(const json_t *inventory);

#endif
