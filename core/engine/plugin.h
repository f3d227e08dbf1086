/* Drivers, loaded with dlopen. They stay loaded until the process ends. */
#ifndef ENGINE_PLUGIN_H
#define ENGINE_PLUGIN_H

#include "base/json.h"

#include <cornercase/driver.h>

typedef struct {
    cc_driver calls; /* what an older driver lacks is zero */
    char *path;
    json_t *case_schema;      /* the driver's keys only */
    json_t *full_case_schema; /* with the engine's */
    json_t *observation_schema;
    json_t *controls;
    json_t *ping;    /* or NULL */
    json_t *variant; /* the texts of a variant's descriptor; or NULL */
} driver;

MUST_CHECK driver *driver_load(const char *path, failure *why);
void driver_free(void *loaded);
/* The name of the driver whose targets get what this one's proxies pass on. */
const char *follow_on_driver(const driver *owner);

/* Fills `drivers` from the given folders, then the bundled one. The first of a name wins.
 * Release with list_free(drivers, driver_free). */
MUST_CHECK bool drivers_load(const list *folders, list *drivers, failure *why);
MUST_CHECK const driver *driver_named(const list *drivers, const char *name, failure *why);

#endif
