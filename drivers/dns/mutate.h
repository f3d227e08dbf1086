/* For `explore`. A zone that a server refuses, and a name that leaves the zone, each cost a start
 * of a server. So the schema keeps zones and names from the engine's mutations, and these make
 * mostly sound ones from a few labels, which then often meet. */
#ifndef DNS_MUTATE_H
#define DNS_MUTATE_H

#include "kit/mutating.h"

mutation mutate_case;

#endif
