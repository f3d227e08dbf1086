#include "base/json_quick.h"

#include "base/buffer.h"

#include <stdbool.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_DIGITS = 18, MAX_KEY_SIZE = 255, USUAL_STRING_SIZE = 4000 };

typedef struct {
    const char *at, *end;
    buffer unescaped;
} scan;

/* The next character that is not white space, or NUL at the end. */
static char peek(scan *in)
{
    for (; in->at < in->end; in->at++)
        if (*in->at != ' ' && *in->at != '\n' && *in->at != '\r' && *in->at != '\t')
            return *in->at;
    return '\0';
}

static bool take(scan *in, char wanted)
{
    bool found = peek(in) == wanted;
    in->at += found;
    return found;
}

static bool take_word(scan *in, const char *word)
{
    bool found = (size_t)(in->end - in->at) >= strlen(word) && !memcmp(in->at, word, strlen(word));
    in->at += found ? strlen(word) : 0;
    return found;
}

/* Up to a quotation mark, a backslash, a control character or an octet that is not ASCII. */
static size_t take_plain(scan *in)
{
    const char *start = in->at, *at = start;
    while (at < in->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    in->at = at;
    return (size_t)(at - start);
}

static json_t *read_string(scan *in)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *start = in->at;
    size_t size = take_plain(in);
    if (take_word(in, "\""))
        return json_stringn_nocheck(start, size);
    buffer_resize(&in->unescaped, 0);
    buffer_reserve(&in->unescaped, USUAL_STRING_SIZE);
    bool ascii = true;
    for (;; start = in->at, size = take_plain(in)) {
        buffer_add(&in->unescaped, start, size);
        if (in->at == in->end)
            return NULL;
        const char *next = in->at++, *letter;
        if (*next == '"')
            return (ascii ? json_stringn_nocheck : json_stringn)(buffer_text(&in->unescaped),
                                                                 in->unescaped.size);
        if ((signed char)*next < 0)
            ascii = false;
        else if (*next == '\\' && in->at < in->end &&
                 (letter = memchr(letters, *in->at++, sizeof letters - 1)))
            next = &meanings[letter - letters];
        else
            return NULL;
        buffer_add(&in->unescaped, next, 1);
    }
}

static json_t *read_integer(scan *in)
{
    bool negative = take_word(in, "-");
    const char *first = in->at;
    json_int_t number = 0;
    while (in->at < in->end && *in->at >= '0' && *in->at <= '9' && in->at - first < MAX_DIGITS)
        number = number * 10 + (*in->at++ - '0');
    if (in->at == first || (*first == '0' && in->at > first + 1))
        return NULL;
    return json_integer(negative ? -number : number);
}

static json_t *read_value(scan *in, int depth);

static bool read_member(scan *in, json_t *object, int depth)
{
    if (!take(in, '"'))
        return false;
    char key[MAX_KEY_SIZE + 1];
    const char *start = in->at;
    size_t size = take_plain(in), count = json_object_size(object);
    if (size > MAX_KEY_SIZE)
        return false;
    *(char *)mempcpy(key, start, size) = '\0';
    return take_word(in, "\"") && take(in, ':') &&
           json_object_set_new_nocheck(object, key, read_value(in, depth)) == 0 &&
           json_object_size(object) > count;
}

static json_t *read_parts(scan *in, json_t *whole, char closer, int depth)
{
    if (take(in, closer))
        return whole;
    bool good;
    do
        good = json_is_object(whole) ? read_member(in, whole, depth)
                                     : json_array_append_new(whole, read_value(in, depth)) == 0;
    while (good && take(in, ','));
    if (good && take(in, closer))
        return whole;
    json_decref(whole);
    return NULL;
}

static json_t *read_value(scan *in, int depth)
{
    if (take(in, '"'))
        return read_string(in);
    if (depth < MAX_DEPTH && take(in, '{'))
        return read_parts(in, json_object(), '}', depth + 1);
    if (depth < MAX_DEPTH && take(in, '['))
        return read_parts(in, json_array(), ']', depth + 1);
    return take_word(in, "true")    ? json_true()
           : take_word(in, "false") ? json_false()
           : take_word(in, "null")  ? json_null()
                                    : read_integer(in);
}

json_t *json_parse_quickly(const char *text, size_t size)
{
    if (size == 0)
        return NULL;
    scan in = {.at = text, .end = text + size};
    json_t *value = read_value(&in, 0);
    buffer_free(&in.unescaped);
    if (!peek(&in) && in.at == in.end)
        return value;
    json_decref(value);
    return NULL;
}
