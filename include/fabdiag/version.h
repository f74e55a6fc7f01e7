/* version.h - the release. All the programs of one job must have the same. */
#ifndef FABDIAG_VERSION_H
#define FABDIAG_VERSION_H

#define FABDIAG_VERSION "0.1.0"

#endif
