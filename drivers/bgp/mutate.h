#ifndef BGP_MUTATE_H
#define BGP_MUTATE_H

#include <cornercase/driver.h>

bool mutate_case(cc_plan *plan, cc_value *mutant, const cc_value *other);
bool is_worth_sending(const void *prepared);

#endif
