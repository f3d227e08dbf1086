#include "engine/numbering.h"

#include "base/json.h"

void numbering_begin_case(numbering *numbers)
{
    if (!numbers->series || numbers->cases == CASES_IN_A_SERIES) {
        json_decref(numbers->by_key);
        *numbers = (numbering){.series = numbers->series + 1, .by_key = json_object()};
    }
    numbers->cases++;
}

unsigned numbering_take(numbering *numbers, const char *key)
{
    unsigned earlier = key ? (unsigned)json_integer_at(numbers->by_key, key, 0) : 0;
    if (key && !earlier)
        json_object_set_new_nocheck(numbers->by_key, key, json_integer(numbers->cases));
    return earlier ? earlier : numbers->cases;
}

void numbering_end_series(numbering *numbers)
{
    numbers->cases = CASES_IN_A_SERIES;
}

void numbering_free(numbering *numbers)
{
    json_decref(numbers->by_key);
    *numbers = (numbering){0};
}
