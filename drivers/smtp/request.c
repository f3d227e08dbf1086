#include "request.h"

static const uint8_t *find(cc_bytes text, cc_bytes part)
{
    return text.size ? memmem(text.data, text.size, part.data, part.size) : NULL;
}

bool begins_with(cc_bytes text, const char *word)
{
    return same_but_for_case(first_bytes(text, strlen(word)), text_bytes(word));
}

bool has_word(cc_bytes text, const char *word)
{
    while (text.size && !begins_with(text, word))
        text = rest_from(text, span_until(text, " ") + 1);
    return text.size > 0;
}

size_t count_digits(cc_bytes text)
{
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

bool has_bare_cr_or_lf(cc_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\r' && i + 1 < text.size && text.data[i + 1] == '\n')
            i++;
        else if (text.data[i] == '\r' || text.data[i] == '\n')
            return true;
    }
    return false;
}

cc_bytes first_line(cc_bytes text)
{
    const uint8_t *end = find(text, LITERAL("\r\n"));
    return first_bytes(text, end ? (size_t)(end - text.data) + 2 : 0);
}

void put_unstuffed(writer *out, cc_bytes lines)
{
    for (cc_bytes line; (line = first_line(lines)).size; lines = rest_from(lines, line.size))
        put_bytes(out, rest_from(line, *line.data == '.'));
}

static request first_message(cc_bytes sent)
{
    const uint8_t *end = find(sent, LITERAL("\r\n.\r\n"));
    bool is_empty = begins_with(sent, ".\r\n");
    if (!end && !is_empty)
        return (request){.kind = INCOMPLETE};
    size_t size = is_empty ? 0 : (size_t)(end - sent.data) + 2;
    return (request){.kind = MESSAGE, .size = size + 3, .content = first_bytes(sent, size)};
}

/* RFC 3030 2. A line that is not quite BDAT's stays a command. */
static request with_chunk(request command, cc_bytes sent)
{
    cc_bytes number = rest_from(command.line, strlen("BDAT "));
    size_t digits = count_digits(number), size = 0;
    cc_bytes mark = rest_from(number, digits), rest = rest_from(sent, command.size);
    if (!digits || (mark.size && !same_but_for_case(mark, LITERAL(" LAST"))))
        return command;
    for (size_t i = 0; i < digits && size <= rest.size; i++)
        size = size * 10 + number.data[i] - '0';
    if (size > rest.size)
        return (request){.kind = INCOMPLETE};
    return (request){DATA_CHUNK, command.size + size, command.line, first_bytes(rest, size),
                     mark.size > 0};
}

request first_request(cc_bytes sent, bool in_message, bool chunking)
{
    if (in_message)
        return first_message(sent);
    cc_bytes line = first_line(sent);
    if (!line.size)
        return (request){.kind = INCOMPLETE};
    request command = {.kind = COMMAND, .size = line.size, .line = {line.data, line.size - 2}};
    return chunking && begins_with(line, "BDAT ") ? with_chunk(command, sent) : command;
}
