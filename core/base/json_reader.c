#include "base/json_reader.h"

#include "base/files.h"
#include "base/json_slips.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char NOT_CLOSED[] = "the object is not closed";

bool json_reader_open(json_reader *reader, const char *path, failure *why)
{
    *reader = (json_reader){
        .path = copy_text(path), .max_size = MAX_RECORD_SIZE, .line = 1, .next_line = 1};
    reader->file = file_open(path, why);
    return reader->file != NULL;
}

/* Byte-order marks count as blank, since joining files leaves them between objects. */
static int next_visible(json_reader *reader)
{
    for (;;) {
        int c = getc_unlocked(reader->file);
        if (c == '\n')
            reader->next_line++;
        else if (c == 0xef && getc_unlocked(reader->file) == 0xbb &&
                 getc_unlocked(reader->file) == 0xbf)
            continue;
        else if (c != ' ' && c != '\t' && c != '\r')
            return c;
    }
}

static bool malformed(const json_reader *reader, size_t line, const char *cause, failure *why)
{
    return bad_input(why, "%s:%zu: malformed JSON: %s", reader->path, line, cause);
}

static bool may_begin_comment(int c)
{
    return c == '/' || c == '#';
}

static bool unexpected(const json_reader *reader, int c, const char *wanted, failure *why)
{
    if (ferror(reader->file))
        return bad_input(why, "%s: %s", reader->path, strerror(errno));
    if (c == 0xff || c == 0xfe || c == 0)
        return bad_input(why, "%s:%zu: this looks like UTF-16 or binary data; save it as UTF-8",
                         reader->path, reader->next_line);
    if (c == EOF)
        return bad_input(why, "%s:%zu: the file ends where %s should be", reader->path,
                         reader->next_line, wanted);
    if (may_begin_comment(c))
        return malformed(reader, reader->next_line, COMMENT_SLIP, why);
    if (c == ',' && reader->count > 0 && !reader->in_array)
        return malformed(reader, reader->next_line,
                         "no comma may follow an object that is in no array; remove it", why);
    return bad_input(why, "%s:%zu: malformed JSON: expected %s, found '%c'", reader->path,
                     reader->next_line, wanted, c);
}

/* Moves past the next object's opening brace, or sets `ended`. */
static bool find_object(json_reader *reader, failure *why)
{
    int c = next_visible(reader);
    if (c == '[' && reader->count == 0) {
        reader->in_array = true;
        c = next_visible(reader);
    }
    if (reader->in_array && c == ']') {
        reader->ended = true;
        c = next_visible(reader);
        return c == EOF || unexpected(reader, c, "nothing after the array", why);
    }
    if (reader->in_array && reader->count > 0) {
        if (c != ',')
            return unexpected(reader, c, "',' or ']'", why);
        size_t comma_line = reader->next_line;
        c = next_visible(reader);
        if (c == ']')
            return malformed(reader, comma_line, COMMA_SLIP, why);
    }
    reader->ended = c == EOF && !reader->in_array && !ferror(reader->file);
    return reader->ended || c == '{' || unexpected(reader, c, "an object", why);
}

/* Whether the last string in the text is the abridged key. */
static bool follows_abridged_key(const json_reader *reader)
{
    const char *start = reader->text.data, *end = memrchr(start, '"', reader->text.size);
    size_t size = strlen(reader->abridged_key);
    return end && (size_t)(end - start) > size && *(end - size - 1) == '"' &&
           memcmp(end - size, reader->abridged_key, size) == 0;
}

typedef struct {
    bool inside;
    size_t commas, kept_size;
} abridging;

/* `c` is the text's last character, outside any string, and `depth` that after it. */
static void abridge(json_reader *reader, abridging *state, int c, int depth)
{
    buffer *text = &reader->text;
    if (!state->inside) {
        *state = (abridging){.inside = c == '[' && depth == 2 && follows_abridged_key(reader)};
    } else if (c == ',' && depth == 2 && ++state->commas >= reader->most_listed) {
        state->kept_size = state->kept_size ? state->kept_size : text->size;
        text->size = state->kept_size;
    } else if (depth < 2) {
        text->size = state->kept_size ? state->kept_size : text->size;
        text->data[text->size - 1] = (char)c;
        state->inside = false;
    }
}

/* The parser names the comment, or the earlier fault that made a part of a string look like one. */
static bool refuse_at_comment(json_reader *reader, failure *why)
{
    json_t *never;
    buffer_add(&reader->text, &(char){(char)getc_unlocked(reader->file)}, 1);
    return json_reader_parse(reader, &never, why);
}

/* Only finds where the object ends; the parser checks what is inside. */
static bool collect_object(json_reader *reader, failure *why)
{
    buffer *text = &reader->text;
    buffer_resize(text, 0);
    buffer_add_text(text, "{");
    bool in_string = false, escaped = false;
    int depth = 1, previous = '{';
    abridging long_list = {0};
    for (int c; depth > 0 && (c = getc_unlocked(reader->file)) != EOF;) {
        if (text->size >= reader->max_size)
            return bad_input(why, "%s:%zu: the object is larger than the limit of %zu MiB",
                             reader->path, reader->line, reader->max_size >> 20);
        if (text->size + 1 >= text->capacity)
            buffer_reserve(text, 1);
        text->data[text->size++] = (char)c;
        if (c == '\n')
            reader->next_line++;
        if (in_string) {
            if (c == '\n')
                break;
            in_string = escaped || c != '"';
            escaped = !escaped && c == '\\';
            continue;
        }
        if (c == '{' && text->data[text->size - 2] == '\n' && !strchr(":,[", previous))
            return malformed(reader, reader->line, NOT_CLOSED, why);
        /* Quotes and brackets in a comment would mislead the count. */
        if (may_begin_comment(c))
            return refuse_at_comment(reader, why);
        in_string = c == '"';
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (depth > MAX_RECORD_DEPTH)
            return bad_input(why, "%s:%zu: nested deeper than the limit of %d", reader->path,
                             reader->next_line, MAX_RECORD_DEPTH);
        if (reader->abridged_key)
            abridge(reader, &long_list, c, depth);
        if (c > ' ')
            previous = c;
    }
    /* A line that is cut off after a colon or a comma has taken the last object in. */
    if (depth > 0 && !in_string && memmem(text->data, text->size, "\n{", 2))
        return malformed(reader, reader->line, NOT_CLOSED, why);
    while (depth > 0 && !in_string && strchr(" \t\r\n", text->data[text->size - 1]))
        text->size--;
    buffer_resize(text, text->size);
    reader->closed = depth == 0;
    return true;
}

static bool collect_line(json_reader *reader, failure *why)
{
    buffer *text = &reader->text;
    ssize_t size = getline(&text->data, &text->capacity, reader->file);
    reader->ended = size < 0;
    if (reader->ended)
        return feof(reader->file) || bad_input(why, "%s: %s", reader->path, strerror(errno));
    reader->closed = text->data[size - 1] == '\n';
    buffer_resize(text, (size_t)size - reader->closed);
    reader->line = reader->next_line++;
    reader->count++;
    return true;
}

static bool advance(json_reader *reader, failure *why)
{
    if (reader->by_lines)
        return collect_line(reader, why);
    if (!reader->ended && !find_object(reader, why))
        return false;
    if (reader->ended)
        return true;
    reader->line = reader->next_line;
    reader->count++;
    return collect_object(reader, why);
}

bool json_reader_skip(json_reader *reader, failure *why)
{
    return advance(reader, why) && (reader->ended || reader->closed ||
                                    bad_input(why, "%s:%zu: cut off in the middle of an object",
                                              reader->path, reader->line));
}

bool json_reader_next(json_reader *reader, json_t **object, failure *why)
{
    *object = NULL;
    return advance(reader, why) && (reader->ended || json_reader_parse(reader, object, why));
}

bool json_reader_parse(const json_reader *reader, json_t **object, failure *why)
{
    json_error_t error;
    *object = json_parse(reader->text.data, reader->text.size, &error);
    return *object || malformed(reader, reader->line + (size_t)error.line - 1, error.text, why);
}

bool json_reader_only(json_reader *reader, json_t **object, failure *why)
{
    if (!json_reader_next(reader, object, why) || (!reader->in_array && !find_object(reader, why)))
        return false;
    return (*object && reader->ended && !reader->in_array) ||
           bad_input(why, "%s:%zu: the file must hold one JSON object", reader->path,
                     reader->next_line);
}

bool json_reader_locate(const json_reader *reader, failure *why)
{
    const char *text = buffer_text(&reader->text), *place = text;
    const char *path_end = strstr(why->message, ": ");
    for (const char *key = why->message; path_end && key < path_end;) {
        int length = (int)strcspn(key, ".[:");
        char *quoted = format_text("\"%.*s\"", length, key);
        const char *found = strstr(place, quoted);
        free(quoted);
        place = found ? found : place;
        key += length + 1;
    }
    size_t line = reader->line;
    for (; text < place; text++)
        line += *text == '\n';
    return failed_at(why, "%s:%zu: ", reader->path, line);
}

void json_reader_close(json_reader *reader)
{
    if (reader->file)
        fclose(reader->file);
    free(reader->path);
    buffer_free(&reader->text);
    *reader = (json_reader){0};
}
