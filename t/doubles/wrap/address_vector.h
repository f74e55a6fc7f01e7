/* address_vector.h - the wrapping address vector. Addresses are the base's own. */
#ifndef DOUBLES_WRAP_ADDRESS_VECTOR_H
#define DOUBLES_WRAP_ADDRESS_VECTOR_H

#include <rdma/fi_domain.h>

int address_vector_open(struct fid_domain *fid, struct fi_av_attr *attributes,
                        struct fid_av **result, void *context);

#endif
