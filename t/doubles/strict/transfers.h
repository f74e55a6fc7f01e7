/* transfers.h - the hooks that check an operation when it is posted, and again when it completes.
 */
#ifndef DOUBLES_STRICT_TRANSFERS_H
#define DOUBLES_STRICT_TRANSFERS_H

#include "../wrap/operation.h"

ssize_t transfers_post(struct operation *operation);
void transfers_complete(struct operation *operation, struct fi_cq_err_entry *entry);
void transfers_forget(struct operation *operation);

#endif
