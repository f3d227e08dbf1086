#include "case/expect.h"

#include <string.h>

bool observation_matches(const json_t *partial, const json_t *observation)
{
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)partial, key, member)
        if (strcmp(key, "outcome") != 0 && !partial_matches_member(member, observation, key))
            return false;
    return true;
}

bool expect_allows(const json_t *expect, outcome kind, const json_t *observation)
{
    for (size_t i = 0; i < json_array_size(expect); i++) {
        const json_t *allowed = json_array_get(expect, i);
        if (outcome_named(json_text_at(allowed, "outcome", "answered")) == kind &&
            observation_matches(allowed, observation))
            return true;
    }
    return false;
}

bool expect_validate(const json_t *expect, const json_t *observation_schema, failure *why)
{
    for (size_t i = 0; i < json_array_size(expect); i++) {
        const char *key;
        json_t *member;
        json_object_foreach (json_array_get(expect, i), key, member) {
            bool good = strcmp(key, "outcome") != 0
                            ? partial_check_member(key, member, observation_schema, why)
                            : outcome_is_compared(outcome_named(json_string_value(member))) ||
                                  bad_input(why, "outcome: must be answered, closed, timeout, "
                                                 "crashed or refused_setup");
            if (!good)
                return failed_at(why, "expect[%zu].", i);
        }
    }
    return true;
}
