#include "explore/vocabulary.h"

#include "explore/shape.h"

#include <ctype.h>
#include <string.h>

size_t word_size(view text)
{
    size_t size = 0;
    while (size < text.size && (isalpha((unsigned char)text.data[size]) ||
                                (size && (text.data[size] == '-' || text.data[size] == '_'))))
        size++;
    return size;
}

void lower_word(char word[LONGEST_WORD], view text)
{
    size_t size = word_size(text), i = 0;
    for (; i < size && size < LONGEST_WORD; i++)
        word[i] = (char)tolower((unsigned char)text.data[i]);
    word[i] = '\0';
}

/* Spaces, colons and the lengths of long runs do not count. */
static hash_key line_key(view line)
{
    uint64_t hash = 0;
    for (size_t i = 0, run = 0; i < line.size; i++) {
        run = i && line.data[i] == line.data[i - 1] ? run + 1 : 0;
        if (run < MANY_DIGITS && (!line.data[i] || !strchr(" :\r\n", line.data[i])))
            hash = hash_bytes(hash, line.data + i, 1);
    }
    return key_of_hash(hash);
}

static void learn_lines(void *vocabulary, const edit *found)
{
    for (size_t at = 0; at < found->after.size; at += line_around(&found->after, at).size)
        json_object_set_new(vocabulary, line_key(line_around(&found->after, at)).text, json_true());
}

void vocabulary_learn(json_t *vocabulary, const json_t *schema, json_t *input)
{
    place *whole = schema ? change_between(schema, NULL, input) : NULL;
    if (whole)
        each_edit(whole, learn_lines, vocabulary);
    place_free(whole);
    buffer text = {0};
    add_flattened(&text, schema, input);
    for (size_t at = 0; at < text.size;) {
        view rest = {text.data + at, text.size - at};
        char word[LONGEST_WORD];
        lower_word(word, rest);
        if (strlen(word) > 2)
            json_object_set_new(vocabulary, word, json_true());
        at += word_size(rest) + 1;
    }
    buffer_free(&text);
}

bool vocabulary_has_line(const json_t *vocabulary, view line)
{
    return json_object_get(vocabulary, line_key(line).text);
}

json_t *unusual_lines(const json_t *vocabulary, const buffer *text)
{
    json_t *lines = json_array();
    for (size_t at = 0; at < text->size && json_array_size(lines) < MOST_LINES_MARKED;) {
        view line = line_around(text, at);
        char name[LONGEST_WORD];
        lower_word(name, line);
        hash_key key = line_key(line);
        if ((json_object_get(vocabulary, name) || word_size(line) >= LONGEST_WORD) &&
            memchr(line.data, ' ', line.size) && !json_object_get(vocabulary, key.text))
            json_array_append_new(lines, json_string(key.text));
        at += line.size;
    }
    return lines;
}
