#include "base/skim.h"

#include <string.h>

const char *past_string(const char *quote)
{
    const char *at = quote + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\')
        at += at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

const char *past_value(const char *at)
{
    for (size_t depth = 0; *(at += strcspn(at, "\"{}[],"));) {
        if (*at == '"') {
            at = past_string(at);
            continue;
        }
        if (*at == '{' || *at == '[')
            depth++;
        else if (depth == 0)
            break;
        else if (*at != ',')
            depth--;
        at++;
    }
    return at;
}

void skim_members(const char *object, const char *const *keys, size_t count, text_span *values)
{
    memset(values, 0, count * sizeof *values);
    for (const char *key = strchr(object, '"'); key;) {
        const char *key_end = past_string(key), *value = key_end + strspn(key_end, ": \t\r\n");
        const char *end = past_value(value);
        for (size_t i = 0; i < count; i++)
            if (strlen(keys[i]) + 2 == (size_t)(key_end - key) &&
                strncmp(key + 1, keys[i], strlen(keys[i])) == 0)
                values[i] = (text_span){value, (size_t)(end - value)};
        key = *end == ',' ? strchr(end, '"') : NULL;
    }
}

const char *skim_name(buffer *out, text_span value)
{
    buffer_resize(out, 0);
    if (value.size > 2)
        buffer_add(out, value.start + 1, value.size - 2);
    return buffer_text(out);
}
