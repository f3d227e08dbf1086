/* New folders from the bundled templates. */
#ifndef CLI_SCAFFOLD_H
#define CLI_SCAFFOLD_H

#include "base/error.h"

MUST_CHECK bool scaffold_driver(char *folder, failure *why);
MUST_CHECK bool scaffold_target(char *folder, const char *driver_name, const char *kind,
                                failure *why);

#endif
