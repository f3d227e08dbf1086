#include "explore/text_pieces.h"

#include "explore/shape.h"

#include <ctype.h>
#include <string.h>

enum { MOST_PIECES = 2048, CONTEXT_SIZE = 3, RIVAL_LINES = 4 };

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte);
}

static bool is_separator(char byte)
{
    return byte && strchr(" \t\r\n:;,=", byte);
}

size_t token_end(const buffer *bytes, size_t at)
{
    size_t end = at + 1;
    if (bytes->data[at] == '\r' && bytes->data[end] == '\n')
        return end + 1;
    while (is_word_byte(bytes->data[at]) && is_word_byte(bytes->data[end]))
        end++;
    return end;
}

size_t line_end(const buffer *bytes, size_t at)
{
    const char *end = memchr(bytes->data + at, '\n', bytes->size - at);
    return end ? (size_t)(end - bytes->data) + 1 : bytes->size;
}

static size_t field_end(const buffer *bytes, size_t at)
{
    size_t end = at + 1;
    while (end < bytes->size && !is_separator(bytes->data[at]) && !is_separator(bytes->data[end]))
        end++;
    return end;
}

bool is_word(const char *start, size_t size)
{
    return size && is_word_byte(*start);
}

bool is_number(const char *start, size_t size)
{
    return isdigit((unsigned char)*start) && strspn(start, "0123456789abcdefABCDEF") >= size;
}

static bool is_field(const char *start, size_t size)
{
    return size && !is_separator(*start);
}

static size_t line_start(const buffer *bytes, size_t at)
{
    const char *text = buffer_text(bytes), *before = memrchr(text, '\n', at);
    return before ? (size_t)(before - text) + 1 : 0;
}

range any_piece(dice *chance, const buffer *bytes, range within, piece_end *end_of,
                piece_test *fits)
{
    range chosen = {within.start, within.start};
    size_t seen = 0;
    for (size_t at = line_start(bytes, within.start), end; at < within.end && seen < MOST_PIECES;
         at = end) {
        end = end_of(bytes, at);
        if (end > within.start && (!fits || fits(bytes->data + at, end - at)) &&
            roll_one_in(chance, ++seen))
            chosen = (range){at, end};
    }
    return chosen;
}

range any_of_donor(text_order *order, piece_end *end_of, piece_test *fits)
{
    return any_piece(order->chance, order->donor, (range){0, order->donor->size}, end_of, fits);
}

range focus_of(const text_order *order)
{
    return order->focus_start < order->focus_end ? (range){order->focus_start, order->focus_end}
                                                 : (range){0, order->bytes->size};
}

range any_token(text_order *order, piece_test *fits)
{
    return any_piece(order->chance, order->bytes, focus_of(order), token_end, fits);
}

/* A line goes by its first word. After an empty line, though, other code is likely to read it. */
static uint64_t sort_of_line(const buffer *bytes, size_t start)
{
    const char *text = buffer_text(bytes);
    size_t end = start;
    while (end < bytes->size && (is_word_byte(text[end]) || text[end] == '-'))
        end++;
    bool is_late = memmem(text, start, "\n\r\n", 3) != NULL;
    bool is_size = end > start && text[start] != '0' && is_number(text + start, end - start);
    return is_size ? is_late : hash_bytes(is_late, text + start, end - start);
}

/* A short line is parsed with as much code as a long one, and a rare one with as much as one that
 * every case has. So of a few lines, it takes the one whose sort has had the fewest changes. */
range any_line(text_order *order)
{
    range chosen = {0};
    uint32_t *least = NULL;
    for (size_t i = 0; i < RIVAL_LINES; i++) {
        range line = any_piece(order->chance, order->bytes, focus_of(order), line_end, NULL);
        uint32_t *count = &order->line_changes[sort_of_line(order->bytes, line.start) % LINE_CELLS];
        if (!least || *count < *least) {
            least = count;
            chosen = line;
        }
    }
    ++*least;
    return chosen;
}

range any_field(text_order *order)
{
    range line = any_line(order), focus = focus_of(order);
    line.start = line.start > focus.start ? line.start : focus.start;
    line.end = line.end < focus.end ? line.end : focus.end;
    return any_piece(order->chance, order->bytes, line, field_end, is_field);
}

/* Parsers trim and split at the edges of fields, and go wrong there far more often than inside. */
size_t any_gap(text_order *order)
{
    uint64_t sort = roll(order->chance, 12);
    range part = sort < 8 ? any_field(order) : any_token(order, NULL);
    if (sort == 11)
        return part.start + roll(order->chance, part.end - part.start + 1);
    return roll_one_in(order->chance, 2) ? part.start : part.end;
}

range any_byte(text_order *order)
{
    size_t size = order->bytes->size, at = any_gap(order);
    at -= at && (at == size || roll_one_in(order->chance, 2));
    return (range){at, at + (size > 0)};
}

size_t edge_size(text_order *order)
{
    static const size_t common[] = {8, 16, 32, 64, 100, 128, 256, 512, 1000, 1024};
    static const size_t rare[] = {2048, 4096, 8192, 16384, 32768, 65536};
    if (roll_one_in(order->chance, 3))
        return 2 + roll(order->chance, 40);
    size_t size = roll_one_in(order->chance, 12) ? ANY_OF(order, rare) : ANY_OF(order, common);
    return size - 1 + roll(order->chance, 3);
}

void add_other_word(text_order *order, buffer *out)
{
    const buffer *token = order->token;
    if (token->size && token->data[token->size - 1] != '\n' && !roll_one_in(order->chance, 3)) {
        buffer_add(out, token->data, token->size);
        return;
    }
    range word = any_of_donor(order, token_end, is_word);
    while (word.end < order->donor->size && roll_one_in(order->chance, 3))
        word.end = token_end(order->donor, word.end);
    buffer_add(out, buffer_text(order->donor) + word.start, word.end - word.start);
}

/* The same line is in many cases, and its edges need trying only in one or two of them. */
static uint64_t hash_in_context(const text_order *order, range old, const void *data, size_t size)
{
    const buffer *bytes = order->bytes;
    const char *text = buffer_text(bytes);
    size_t from = old.start > CONTEXT_SIZE ? old.start - CONTEXT_SIZE : 0;
    size_t to = old.end + CONTEXT_SIZE < bytes->size ? old.end + CONTEXT_SIZE : bytes->size;
    uint64_t hash = scramble(order->readers) + sort_of_line(bytes, line_start(bytes, old.start));
    hash = hash_bytes(hash_bytes(hash, text + from, old.start - from), text + old.start,
                      to - old.start);
    return hash_bytes(hash + old.end - old.start, data, size);
}

void replace_range(text_order *order, range old, const void *data, size_t size)
{
    buffer *bytes = order->bytes, made = {0};
    order->is_stale =
        order->made && !recent_add(order->made, hash_in_context(order, old, data, size));
    if (order->is_stale)
        return;
    buffer_add(&made, buffer_text(bytes), old.start);
    buffer_add(&made, data, size);
    buffer_add(&made, buffer_text(bytes) + old.end, bytes->size - old.end);
    buffer_free(bytes);
    *bytes = made;
}
