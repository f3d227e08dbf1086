#include "explore/text_mutations.h"

#include "base/text.h"
#include "explore/disguises.h"
#include "explore/text_pieces.h"

#include <string.h>

enum { LONGEST_RUN = 70000, MOST_RETRIES = 12, RETRIES_OF_A_KIND = 4 };

static void insert_part(text_order *order, size_t at, const buffer *from, range part)
{
    replace_range(order, (range){at, at}, buffer_text(from) + part.start, part.end - part.start);
}

/* Those that some library takes for white space, an end or a digit; any control byte; the signs,
 * and most of all those that part values; and any other. */
static char odd_byte(text_order *order, bool mostly_blank)
{
    static const char blanks[] = {' ',    ' ',    '\t',   '\t',   '\r',   '\n',   '\0',
                                  '\v',   '\f',   '\x1c', '\x1f', '\x7f', '\x80', '\x85',
                                  '\xa0', '\xad', '\xb2', '\xb9', '\xff'};
    static const char signs[] = ",,,;;:=!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~0x";
    uint64_t sort = mostly_blank && roll_one_in(order->chance, 2) ? 0 : roll(order->chance, 10);
    return (char)(sort < 4   ? ANY_OF(order, blanks)
                  : sort < 7 ? signs[roll(order->chance, sizeof signs - 1)]
                             : (char)roll(order->chance, sort < 9 ? ' ' : 256));
}

static void insert_byte(text_order *order)
{
    size_t at = any_gap(order);
    replace_range(order, (range){at, at}, &(char){odd_byte(order, false)}, 1);
}

static void replace_byte(text_order *order)
{
    range old = any_byte(order);
    replace_range(order, old, &(char){odd_byte(order, order->bytes->data[old.start] == ' ')}, 1);
}

static void drop_bytes(text_order *order)
{
    range old = roll_one_in(order->chance, 2) ? any_byte(order) : any_token(order, NULL);
    while (old.end < order->bytes->size && roll_one_in(order->chance, 4))
        old.end = token_end(order->bytes, old.end);
    replace_range(order, old, "", 0);
}

static void put_word(text_order *order, range old)
{
    buffer word = {0};
    add_other_word(order, &word);
    replace_range(order, old, buffer_text(&word), word.size);
    buffer_free(&word);
}

static void insert_word(text_order *order)
{
    size_t at = any_gap(order);
    put_word(order, (range){at, at});
}

static void replace_word(text_order *order)
{
    put_word(order, roll_one_in(order->chance, 2) ? any_field(order) : any_token(order, is_word));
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

static void drop_field(text_order *order)
{
    replace_range(order, any_field(order), "", 0);
}

/* Of two lines with one name, a parser may heed either, or miss that they are two. */
static void repeat_line_otherwise(text_order *order)
{
    static void (*const changes[])(text_order *) = {change_number, change_case, replace_word,
                                                    drop_field, wrap_field};
    range line = any_line(order);
    repeat_part(order, line, 1);
    size_t shift = roll(order->chance, 2) * (line.end - line.start);
    order->focus_start = line.start + shift;
    order->focus_end = line.end + shift;
    ANY_OF(order, changes)(order);
}

static void drop_line(text_order *order)
{
    replace_range(order, any_line(order), "", 0);
}

static void move_line(text_order *order)
{
    range line = any_line(order);
    buffer moved = {0};
    buffer_add(&moved, buffer_text(order->bytes) + line.start, line.end - line.start);
    replace_range(order, line, "", 0);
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
    replace_range(order, old, buffer_text(own ? token : order->donor) + line.start,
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
    replace_range(order, (range){start, line.end}, end, strlen(end));
}

/* The start of one and the end of the other, or all of both. */
static void cross(text_order *order)
{
    size_t size = order->bytes->size;
    uint64_t sort = roll(order->chance, 4);
    range old = {sort == 0 ? size : sort == 1 ? 0 : any_line(order).start, sort == 1 ? 0 : size};
    size_t start = sort < 2 ? 0 : any_of_donor(order, line_end, NULL).start;
    replace_range(order, old, buffer_text(order->donor) + start, order->donor->size - start);
}

static void cut_short(text_order *order)
{
    size_t start = roll_one_in(order->chance, 4) ? 0 : any_gap(order);
    replace_range(order, (range){start, order->bytes->size}, "", 0);
}

static void replace_all(text_order *order)
{
    const buffer *other =
        order->token->size && roll_one_in(order->chance, 2) ? order->token : order->donor;
    replace_range(order, (range){0, order->bytes->size}, buffer_text(other), other->size);
}

/* These come first in the table. */
enum { MUTATIONS_WITHIN_LINES = 12 };
enum { ONE_LINE, LINES, BINARY, FORM_COUNT };

static const struct {
    void (*change)(text_order *order);
    unsigned weights[FORM_COUNT];
} mutations[TEXT_MUTATION_COUNT] = {{insert_byte, {40, 50, 8}}, {replace_byte, {12, 12, 8}},
                                    {drop_bytes, {8, 6, 8}},    {insert_word, {5, 3, 4}},
                                    {replace_word, {8, 4, 0}},  {change_number, {12, 14, 0}},
                                    {change_case, {3, 3, 0}},   {stretch, {6, 7, 3}},
                                    {disguise_byte, {6, 8, 0}}, {wrap_field, {8, 12, 0}},
                                    {make_list, {5, 8, 0}},     {change_octets, {1, 1, 30}},
                                    {repeat_line, {0, 2, 1}},   {repeat_line_otherwise, {0, 5, 0}},
                                    {drop_line, {0, 2, 0}},     {move_line, {0, 1, 0}},
                                    {splice_line, {0, 6, 0}},   {change_line_end, {1, 4, 0}},
                                    {cross, {1, 2, 2}},         {cut_short, {2, 1, 3}},
                                    {replace_all, {6, 0, 3}}};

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
        chosen = tries % RETRIES_OF_A_KIND ? chosen : choose_mutation(order->chance, form);
        order->made = chosen < MUTATIONS_WITHIN_LINES && tries < MOST_RETRIES ? made : NULL;
        order->is_stale = false;
        mutations[chosen].change(order);
        order->stale_changes += order->is_stale;
    }
    return chosen;
}
