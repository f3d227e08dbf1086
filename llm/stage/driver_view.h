/* What a prompt shows of a driver: `driver`, `summary`, `case_schema`, `observation_schema` and
 * `example`. */
#ifndef STAGE_DRIVER_VIEW_H
#define STAGE_DRIVER_VIEW_H

#include "engine/plugin.h"

/* Its case schema lacks the keys that judge an answer, since a model says that in `expect`. */
json_t *driver_as_shown(const driver *owner);
/* The same as version 0.1.0 had them, to find the replies that it stored. */
MUST_CHECK json_t *driver_as_released(const driver *owner, failure *why);

#endif
