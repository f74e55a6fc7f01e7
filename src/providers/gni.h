/* gni.h - the parts of the row for Cray's GNI provider. */
#ifndef FABDIAG_PROVIDERS_GNI_H
#define FABDIAG_PROVIDERS_GNI_H

#include "fabdiag/providers/providers.h"

extern const struct extension gni_extension;
extern const struct tuning gni_tunings[];
extern const struct trap gni_traps[];

#endif
