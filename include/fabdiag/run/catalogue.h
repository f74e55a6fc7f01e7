/* catalogue.h - asking libfabric for its names, with or without a job. */
#ifndef FABDIAG_RUN_CATALOGUE_H
#define FABDIAG_RUN_CATALOGUE_H

#include "fabdiag/run/job.h"

/* An inventory with the "built_in" providers and the "variables"; NULL if libfabric does not load.
 */
json_t *catalogue_read(struct job_options options);

#endif
