/* What `explore` does with requests beyond their schema. */
#ifndef HTTP_MUTATE_H
#define HTTP_MUTATE_H

#include "request.h"

bool mutate_request(cc_plan *plan, cc_value *mutant, const cc_value *other);
/* False if a server could rightly wait for more, which takes long and looks like a hang. */
bool request_is_complete(const void *prepared);

#endif
