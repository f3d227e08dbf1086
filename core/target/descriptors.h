/* Shares out the process's limit on open files, so that no case or server start runs into it. */
#ifndef TARGET_DESCRIPTORS_H
#define TARGET_DESCRIPTORS_H

#include "target/target.h"

/* Raises the limit as far as allowed, then lowers each target's concurrency to what fits.
 * Fails if even one case at a time does not. */
MUST_CHECK bool descriptors_share(const list *targets, size_t copies, size_t threads, failure *why);

#endif
