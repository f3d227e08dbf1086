#include "explore/text_mutations.h"

#include "base/memory.h"
#include "base/text.h"
#include "explore/shape.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ANY_OF(order, array) ((array)[roll((order)->chance, COUNT_OF(array))])

enum { MOST_BYTES_SCANNED = 2048, LONGEST_RUN = 70000, CONTEXT_SIZE = 3, MOST_RETRIES = 12 };

typedef struct {
    size_t start, end;
} range;

/* The same line is in many cases, and its edges need trying only in one or two of them. */
static uint64_t hash_in_context(const buffer *bytes, range old, const void *data, size_t size)
{
    const char *text = buffer_text(bytes), *line = memrchr(text, '\n', old.start);
    size_t start = line ? (size_t)(line - text) + 1 : 0, name = start;
    while (name < bytes->size && (isalnum((unsigned char)text[name]) || text[name] == '-'))
        name++;
    size_t from = old.start > CONTEXT_SIZE ? old.start - CONTEXT_SIZE : 0;
    size_t to = old.end + CONTEXT_SIZE < bytes->size ? old.end + CONTEXT_SIZE : bytes->size;
    uint64_t hash = hash_bytes(0, text + start, name - start);
    hash = hash_bytes(hash_bytes(hash, text + from, old.start - from), text + old.start,
                      to - old.start);
    return hash_bytes(hash + old.end - old.start, data, size);
}

/* It leaves the bytes alone if the change is to be another. */
static void replace(text_order *order, range old, const void *data, size_t size)
{
    buffer *bytes = order->bytes, made = {0};
    order->is_stale =
        order->made && !recent_add(order->made, hash_in_context(bytes, old, data, size));
    if (order->is_stale)
        return;
    buffer_add(&made, buffer_text(bytes), old.start);
    buffer_add(&made, data, size);
    buffer_add(&made, buffer_text(bytes) + old.end, bytes->size - old.end);
    buffer_free(bytes);
    *bytes = made;
}

static void insert_part(text_order *order, size_t at, const buffer *from, range part)
{
    replace(order, (range){at, at}, buffer_text(from) + part.start, part.end - part.start);
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte);
}

/* A token is a word, a line's end, or any other single byte. */
static size_t token_end(const buffer *bytes, size_t at)
{
    size_t end = at + 1;
    if (bytes->data[at] == '\r' && bytes->data[end] == '\n')
        return end + 1;
    while (is_word_byte(bytes->data[at]) && is_word_byte(bytes->data[end]))
        end++;
    return end;
}

static size_t line_end(const buffer *bytes, size_t at)
{
    const char *end = memchr(bytes->data + at, '\n', bytes->size - at);
    return end ? (size_t)(end - bytes->data) + 1 : bytes->size;
}

static bool is_word(const char *start, size_t size)
{
    return size && is_word_byte(*start);
}

static bool is_number(const char *start, size_t size)
{
    return isdigit((unsigned char)*start) && strspn(start, "0123456789abcdefABCDEF") >= size;
}

/* Each piece that fits has the same chance. With none, the range is empty. */
static range any_piece(dice *chance, const buffer *bytes, range within,
                       size_t (*end_of)(const buffer *, size_t), bool (*fits)(const char *, size_t))
{
    range chosen = {within.start, within.start};
    size_t seen = 0;
    for (size_t at = 0, end; at < within.end && seen < MOST_BYTES_SCANNED; at = end) {
        end = end_of(bytes, at);
        if (end > within.start && (!fits || fits(bytes->data + at, end - at)) &&
            roll_one_in(chance, ++seen))
            chosen = (range){at, end};
    }
    return chosen;
}

static range focus_of(const text_order *order)
{
    return order->focus_start < order->focus_end ? (range){order->focus_start, order->focus_end}
                                                 : (range){0, order->bytes->size};
}

static range any_token(text_order *order, bool (*fits)(const char *, size_t))
{
    return any_piece(order->chance, order->bytes, focus_of(order), token_end, fits);
}

static range any_line(text_order *order)
{
    return any_piece(order->chance, order->bytes, focus_of(order), line_end, NULL);
}

static range any_of_donor(text_order *order, size_t (*end_of)(const buffer *, size_t),
                          bool (*fits)(const char *, size_t))
{
    return any_piece(order->chance, order->donor, (range){0, order->donor->size}, end_of, fits);
}

/* Parsers go wrong at the edges of tokens far more often than inside them. */
static size_t any_gap(text_order *order)
{
    range token = any_token(order, NULL);
    if (roll_one_in(order->chance, 6))
        return token.start + roll(order->chance, token.end - token.start + 1);
    return roll_one_in(order->chance, 2) ? token.start : token.end;
}

static range any_byte(text_order *order)
{
    size_t size = order->bytes->size, at = any_gap(order);
    at -= at && (at == size || roll_one_in(order->chance, 2));
    return (range){at, at + (size > 0)};
}

/* Those that some library takes for white space or an end, the signs, and any other. */
static char odd_byte(text_order *order, bool mostly_blank)
{
    static const char blanks[] = {' ',    ' ',    '\t',   '\r',   '\n',   '\0',   '\v',
                                  '\f',   '\x01', '\x08', '\x1c', '\x1f', '\x7f', '\x80',
                                  '\x85', '\xa0', '\xad', '\xb2', '\xff'};
    static const char signs[] = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~0x";
    uint64_t sort = mostly_blank && roll_one_in(order->chance, 2) ? 0 : roll(order->chance, 5);
    return (char)(sort < 2   ? ANY_OF(order, blanks)
                  : sort < 4 ? signs[roll(order->chance, sizeof signs - 1)]
                             : (char)roll(order->chance, 256));
}

static void insert_byte(text_order *order)
{
    size_t at = any_gap(order);
    replace(order, (range){at, at}, &(char){odd_byte(order, false)}, 1);
}

static void replace_byte(text_order *order)
{
    range old = any_byte(order);
    replace(order, old, &(char){odd_byte(order, order->bytes->data[old.start] == ' ')}, 1);
}

static void drop_bytes(text_order *order)
{
    range old = roll_one_in(order->chance, 2) ? any_byte(order) : any_token(order, NULL);
    while (old.end < order->bytes->size && roll_one_in(order->chance, 4))
        old.end = token_end(order->bytes, old.end);
    replace(order, old, "", 0);
}

static void put_word(text_order *order, range old)
{
    const buffer *token = order->token;
    if (token->size && token->data[token->size - 1] != '\n' && !roll_one_in(order->chance, 3)) {
        replace(order, old, token->data, token->size);
        return;
    }
    range word = any_of_donor(order, token_end, is_word);
    while (word.end < order->donor->size && roll_one_in(order->chance, 3))
        word.end = token_end(order->donor, word.end);
    replace(order, old, buffer_text(order->donor) + word.start, word.end - word.start);
}

static void insert_word(text_order *order)
{
    size_t at = any_gap(order);
    put_word(order, (range){at, at});
}

static void replace_word(text_order *order)
{
    put_word(order, any_token(order, is_word));
}

/* A few, or just beside a power of two or of ten. */
static size_t edge_size(text_order *order)
{
    static const size_t common[] = {8, 16, 32, 64, 100, 128, 256, 512, 1000, 1024};
    static const size_t rare[] = {2048, 4096, 8192, 16384, 32768, 65536};
    if (roll_one_in(order->chance, 3))
        return 2 + roll(order->chance, 40);
    size_t size = roll_one_in(order->chance, 12) ? ANY_OF(order, rare) : ANY_OF(order, common);
    return size - 1 + roll(order->chance, 3);
}

static void add_edge_number(text_order *order, buffer *out, uint64_t old, bool hex)
{
    static const unsigned widths[] = {7, 8, 15, 16, 24, 31, 32, 63};
    uint64_t power = UINT64_C(1) << ANY_OF(order, widths);
    const uint64_t edges[] = {0,         1,     old - 1,     old + 1,    old + 2,
                              old * 10,  power, power - 1,   UINT64_MAX, power + old,
                              old + 256, 10,    2 * old + 1, old / 2};
    buffer_format(out, hex ? "%" PRIx64 : "%" PRIu64, ANY_OF(order, edges));
}

/* Another number, or the same one as a lax parser might read it. */
static void change_number(text_order *order)
{
    static const char *const forms[][2] = {
        {"+", ""},  {"-", ""},  {"0", ""},  {"0x", ""}, {"0X", ""}, {"0_", ""}, {"0b", ""},
        {"0o", ""}, {"", ".0"}, {"", "e0"}, {"", "L"},  {"", "_0"}, {"-0", ""}, {"", "h"}};
    range old = any_token(order, is_number);
    if (old.start == old.end)
        return;
    char *digits = format_text("%.*s", (int)(old.end - old.start), order->bytes->data + old.start);
    bool hex = digits[strspn(digits, "0123456789")] || roll_one_in(order->chance, 4);
    uint64_t value = strtoull(digits, NULL, hex ? 16 : 10), sort = roll(order->chance, 10);
    buffer made = {0};
    if (sort < 4) {
        add_edge_number(order, &made, value, hex);
    } else if (sort < 7) {
        size_t form = roll(order->chance, COUNT_OF(forms));
        buffer_format(&made, "%s%s%s", forms[form][0], digits, forms[form][1]);
    } else if (sort < 9) {
        buffer_format(&made, "%0*d%s", (int)edge_size(order) - 1, 0, digits);
    } else if (hex) {
        buffer_format(&made, "1%016" PRIx64, value);
    } else {
        /* Two to the 64th more than it was. */
        buffer_format(&made, "18446744073%09" PRIu64, 709551616 + value % 100000000);
    }
    replace(order, old, made.data, made.size);
    buffer_free(&made);
    free(digits);
}

static void change_case(text_order *order)
{
    range part = roll_one_in(order->chance, 4) ? any_line(order) : any_token(order, is_word);
    int (*change)(int) = roll_one_in(order->chance, 2) ? toupper : tolower;
    for (size_t i = part.start; i < part.end; i++)
        order->bytes->data[i] = (char)change((unsigned char)order->bytes->data[i]);
}

static void repeat_part(text_order *order, range part, size_t count)
{
    buffer run = {0};
    for (size_t i = 0; i < count && run.size < LONGEST_RUN; i++)
        buffer_add(&run, buffer_text(order->bytes) + part.start, part.end - part.start);
    insert_part(order, part.end, &run, (range){0, run.size});
    buffer_free(&run);
}

/* Until the token, or its line, has a size that could be somebody's limit. */
static void stretch(text_order *order)
{
    range token = any_token(order, roll_one_in(order->chance, 3) ? NULL : is_word);
    if (token.start == token.end)
        return;
    range line = any_piece(order->chance, order->bytes, token, line_end, NULL);
    range measured = roll_one_in(order->chance, 3) ? line : token;
    size_t size = measured.end - measured.start, wanted = edge_size(order);
    bool whole = roll_one_in(order->chance, 4) || order->bytes->data[token.start] == '\r';
    repeat_part(order, whole ? token : (range){token.end - 1, token.end},
                whole           ? 1 + roll(order->chance, 3)
                : wanted > size ? wanted - size
                                : 1);
}

static void enclose(text_order *order)
{
    static const char *const pairs[] = {"\"\"", "''", "()", "[]", "<>", "  ", ",,"};
    range word = any_token(order, is_word);
    const char *ends = ANY_OF(order, pairs), *text = buffer_text(order->bytes) + word.start;
    int size = (int)(word.end - word.start);
    uint64_t sort = roll(order->chance, 4);
    char *made = sort == 0 && size ? format_text("%%%02X%.*s", *text, size - 1, text + 1)
                 : sort == 1       ? format_text("%.*s%s%.*s", size, text,
                                           roll_one_in(order->chance, 2) ? "," : ", ", size, text)
                                   : format_text("%c%.*s%c", ends[0], size, text, ends[1]);
    replace(order, word, made, strlen(made));
    free(made);
}

static void change_octets(text_order *order)
{
    static const unsigned char edges[] = {0, 1, 0x3f, 0x40, 0x7f, 0x80, 0xc0, 0xfe, 0xff};
    range focus = focus_of(order);
    if (focus.start == focus.end)
        return;
    size_t at = focus.start + roll(order->chance, focus.end - focus.start);
    unsigned char *octet = (unsigned char *)order->bytes->data + at;
    uint64_t sort = roll(order->chance, 4);
    *octet = (unsigned char)(sort == 0   ? *octet ^ 1U << roll(order->chance, 8)
                             : sort == 1 ? *octet + roll(order->chance, 2) * 2 - 1
                                         : ANY_OF(order, edges));
    for (size_t i = 1; sort == 3 && at + i < focus.end && i < 4 && roll(order->chance, 3); i++)
        octet[i] = *octet >= 0x7f && *octet != 0x80 ? 0xff : 0;
}

static void repeat_line(text_order *order)
{
    repeat_part(order, any_line(order), roll_one_in(order->chance, 6) ? edge_size(order) % 300 : 1);
}

static void drop_line(text_order *order)
{
    replace(order, any_line(order), "", 0);
}

static void move_line(text_order *order)
{
    range line = any_line(order);
    buffer moved = {0};
    buffer_add(&moved, buffer_text(order->bytes) + line.start, line.end - line.start);
    replace(order, line, "", 0);
    order->focus_end = 0;
    insert_part(order, any_line(order).start, &moved, (range){0, moved.size});
    buffer_free(&moved);
}

static void splice_line(text_order *order)
{
    const buffer *token = order->token;
    range old = any_line(order);
    if (!roll_one_in(order->chance, 5))
        old.end = old.start;
    bool own = token->size && token->data[token->size - 1] == '\n';
    range line = own ? (range){0, token->size} : any_of_donor(order, line_end, NULL);
    while (!own && line.end < order->donor->size && roll_one_in(order->chance, 5))
        line.end = line_end(order->donor, line.end);
    replace(order, old, buffer_text(own ? token : order->donor) + line.start,
            line.end - line.start);
}

static void change_line_end(text_order *order)
{
    static const char *const ends[] = {"\n",    "\r",     "\r\r\n",   "\n\r", "\n\r\n",
                                       "\r\n ", "\r\n\t", "\r\n\r\n", "\n\n", "\r\n \r\n"};
    range line = any_line(order);
    size_t start = line.end;
    while (start > line.start && strchr("\r\n", order->bytes->data[start - 1]))
        start--;
    const char *end = ANY_OF(order, ends);
    replace(order, (range){start, line.end}, end, strlen(end));
}

/* The start of one and the end of the other, or all of both. */
static void cross(text_order *order)
{
    size_t size = order->bytes->size;
    uint64_t sort = roll(order->chance, 4);
    range old = {sort == 0 ? size : sort == 1 ? 0 : any_line(order).start, sort == 1 ? 0 : size};
    size_t start = sort < 2 ? 0 : any_of_donor(order, line_end, NULL).start;
    replace(order, old, buffer_text(order->donor) + start, order->donor->size - start);
}

static void cut_short(text_order *order)
{
    size_t start = roll_one_in(order->chance, 4) ? 0 : any_gap(order);
    replace(order, (range){start, order->bytes->size}, "", 0);
}

static void replace_all(text_order *order)
{
    const buffer *other =
        order->token->size && roll_one_in(order->chance, 2) ? order->token : order->donor;
    replace(order, (range){0, order->bytes->size}, buffer_text(other), other->size);
}

/* These come first in the table. */
enum { MUTATIONS_WITHIN_LINES = 10 };
enum { ONE_LINE, LINES, BINARY, FORM_COUNT };

static const struct {
    void (*change)(text_order *order);
    unsigned weights[FORM_COUNT];
} mutations[TEXT_MUTATION_COUNT] = {
    {insert_byte, {40, 50, 8}},  {replace_byte, {14, 14, 8}}, {drop_bytes, {8, 6, 8}},
    {insert_word, {8, 7, 4}},    {replace_word, {8, 5, 0}},   {change_number, {12, 14, 0}},
    {change_case, {3, 3, 0}},    {stretch, {6, 8, 3}},        {enclose, {4, 5, 0}},
    {change_octets, {1, 1, 30}}, {repeat_line, {0, 3, 1}},    {drop_line, {0, 2, 0}},
    {move_line, {0, 2, 0}},      {splice_line, {0, 10, 0}},   {change_line_end, {1, 4, 0}},
    {cross, {1, 3, 2}},          {cut_short, {2, 1, 3}},      {replace_all, {6, 0, 3}}};

static size_t choose_mutation(dice *chance, size_t form)
{
    uint64_t total = 0;
    for (size_t i = 0; i < TEXT_MUTATION_COUNT; i++)
        total += mutations[i].weights[form];
    size_t chosen = 0;
    for (uint64_t left = roll(chance, total); left >= mutations[chosen].weights[form]; chosen++)
        left -= mutations[chosen].weights[form];
    return chosen;
}

size_t mutate_text(text_order *order)
{
    buffer *bytes = order->bytes;
    buffer_add(bytes, "", 0);
    size_t form = !is_text(bytes)                          ? BINARY
                  : memchr(bytes->data, '\n', bytes->size) ? LINES
                                                           : ONE_LINE;
    recent *made = order->made;
    size_t chosen = 0;
    for (size_t tries = 0; !tries || order->is_stale; tries++) {
        chosen = choose_mutation(order->chance, form);
        order->made = chosen < MUTATIONS_WITHIN_LINES && tries < MOST_RETRIES ? made : NULL;
        order->is_stale = false;
        mutations[chosen].change(order);
    }
    return chosen;
}
