#include "case/pattern_cost.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIECES = 1024 };

/* The last character of the bracket expression that opens here, or of the pattern. */
static const char *end_of_brackets(const char *at)
{
    at += at[1] == '^';
    at += at[1] == ']';
    while (at[1] && *++at != ']') {
        const char closer[] = {at[1], ']', 0};
        const char *end =
            *at == '[' && at[1] && strchr(":.=", at[1]) ? strstr(at + 2, closer) : NULL;
        at = end ? end + 1 : at;
    }
    return at;
}

/* How often the interval that opens here writes its piece out. Moves to its end. */
static size_t copies_of(const char **at)
{
    char *end;
    size_t count = strtoul(*at + 1, &end, 10);
    if (*end == ',' && count <= MOST_PIECES)
        count = end[1] == '}' ? count + 1 : strtoul(end + 1, NULL, 10);
    const char *brace = strchr(*at, '}');
    *at = brace ? brace : *at;
    return count > MOST_PIECES ? MOST_PIECES + 1 : count ? count : 1;
}

bool pattern_check_cost(const char *pattern, failure *why)
{
    size_t pieces = 0, in_last = 0, before_group[MAX_PATTERN_SIZE], depth = 0;
    for (const char *at = pattern; *at && pieces <= MOST_PIECES; at++) {
        if (*at == '\\' && at[1] >= '1' && at[1] <= '9')
            return bad_input(why, "a pattern cannot refer back to a group");
        if (*at == '(') {
            before_group[depth++] = pieces++;
        } else if (*at == ')' && depth) {
            in_last = pieces - before_group[--depth];
        } else if (*at == '*' || *at == '?') {
            pieces++, in_last++;
        } else if (*at == '+' || *at == '{') {
            size_t added = in_last * ((*at == '+' ? 2 : copies_of(&at)) - 1);
            pieces += added, in_last += added;
        } else {
            at = *at == '[' ? end_of_brackets(at) : at + (*at == '\\' && at[1]);
            pieces++, in_last = 1;
        }
    }
    return pieces <= MOST_PIECES ||
           bad_input(why, "with its repeats written out, it is past the limit of %d pieces",
                     MOST_PIECES);
}
