/* settings.h - libfabric's variables in this process's environment, each as name to text. */
#ifndef FABDIAG_PARAMS_SETTINGS_H
#define FABDIAG_PARAMS_SETTINGS_H

#include "fabdiag/util/json.h"

/* All whose names start with FI_, in any letter case. Secret values are hidden. */
json_t *settings_of_environment(void);
/* So that nodes whose secrets differ are still told apart, a node attaches them to an answer that
 * has its "settings". The coordinator takes them out of all answers, and gives each further value
 * a placeholder of its own. */
void settings_attach_secrets(json_t *answer);
void settings_number_secrets(json_t *answers);
/* Takes the values of secret variables, of any prefix, out of what a provider has printed. */
void settings_hide_in_log(json_t *lines);
/* Those of them that the library defines. */
json_t *settings_in_effect(const json_t *inventory);

#endif
