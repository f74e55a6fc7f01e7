/* config.h - parameters from YAML files, as `deadline.wait: 10s` or nested by the parts of a name.
 */
#ifndef FABDIAG_PARAMS_CONFIG_H
#define FABDIAG_PARAMS_CONFIG_H

#include "fabdiag/params/params.h"

/* The site's file and the user's, where they exist; then the named one, which must. */
bool config_load(struct params *params, const char *named_path, struct error *error);

#endif
