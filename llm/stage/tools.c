#include "stage/tools.h"

#include <strings.h>

const variant variants[VARIANT_COUNT] = {
    {"base", false, false, false, false}, {"s", true, false, false, false},
    {"sc", true, true, false, false},     {"sr", true, false, true, false},
    {"cr", false, true, true, false},     {"scr", true, true, true, false}};

bool variant_named(const char *name, variant *found, failure *why)
{
    if (!name) {
        *found = (variant){"default", true, true, true, true};
        return true;
    }
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        if (strcasecmp(variants[i].name, name) == 0) {
            *found = variants[i];
            return true;
        }
    }
    return bad_input(why, "--variant %s: must be base, s, sc, sr, cr or scr", name);
}
