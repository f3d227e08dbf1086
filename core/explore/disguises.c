#include "explore/disguises.h"

#include "base/text.h"
#include "explore/text_pieces.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void put_made(text_order *order, range old, buffer *made)
{
    replace_range(order, old, buffer_text(made), made->size);
    buffer_free(made);
}

static void add_range(buffer *out, const text_order *order, range part)
{
    buffer_add(out, buffer_text(order->bytes) + part.start, part.end - part.start);
}

static void add_edge_number(text_order *order, buffer *out, uint64_t old, bool hex)
{
    static const unsigned widths[] = {7, 8, 15, 16, 24, 31, 32, 63};
    uint64_t power = UINT64_C(1) << ANY_OF(order, widths);
    const uint64_t edges[] = {0,     1,         old - 1,    old + 1, old + 2,     old * 10,
                              power, power - 1, UINT64_MAX, 10,      2 * old + 1, old / 2};
    buffer_format(out, hex ? "%" PRIx64 : "%" PRIu64, ANY_OF(order, edges));
}

/* What is `value` again, once it is cut to a word's width. */
static void add_wrapping_number(text_order *order, buffer *out, uint64_t value, bool hex)
{
    static const unsigned widths[] = {8, 16, 16, 31, 32, 32, 63, 64, 64};
    unsigned width = ANY_OF(order, widths);
    uint64_t power = width < 64 ? UINT64_C(1) << width : 0;
    if (roll_one_in(order->chance, 4))
        buffer_format(out, hex ? "-%" PRIx64 : "-%" PRIu64, power - value);
    else if (power)
        buffer_format(out, hex ? "%" PRIx64 : "%" PRIu64,
                      value + power * (1 + roll(order->chance, 5)));
    else if (hex)
        buffer_format(out, "1%016" PRIx64, value);
    else
        buffer_format(out, "18446744073%09" PRIu64, 709551616 + value % 100000000);
}

/* As some language's strtol(), int() or Number() takes it. */
static void add_notation(text_order *order, buffer *out, const char *digits, uint64_t value)
{
    static const char *const prefixes[] = {"+",  "-",  "0",  "00", "0x", "0X", "0_",
                                           "0b", "0o", "0d", "-0", "+0", "--", "+-",
                                           "+ ", "0.", "0,", "0 ", "0x0"};
    static const char *const suffixes[] = {".0", ".", ".5", "e0", "E0", "e+0", "L",  "l", "U",
                                           "u",  "f", "d",  "n",  "h",  "k",   "_0", "/1"};
    uint64_t sort = roll(order->chance, 12);
    if (sort < 5)
        buffer_format(out, "%s%s", ANY_OF(order, prefixes), digits);
    else if (sort < 10)
        buffer_format(out, "%s%s", digits, ANY_OF(order, suffixes));
    else if (sort == 10)
        buffer_format(out, roll_one_in(order->chance, 2) ? "%#" PRIx64 : "%#" PRIo64, value);
    else
        buffer_format(out, roll_one_in(order->chance, 2) ? "%" PRIX64 : "%" PRIu64, value);
}

void change_number(text_order *order)
{
    range old = any_token(order, is_number);
    if (old.start == old.end)
        return;
    char *digits = format_text("%.*s", (int)(old.end - old.start), order->bytes->data + old.start);
    bool hex = digits[strspn(digits, "0123456789")] || roll_one_in(order->chance, 3);
    uint64_t value = strtoull(digits, NULL, hex ? 16 : 10), sort = roll(order->chance, 10);
    buffer made = {0};
    if (sort < 2)
        add_edge_number(order, &made, value, hex);
    else if (sort < 5)
        add_wrapping_number(order, &made, value, hex);
    else if (sort < 9)
        add_notation(order, &made, digits, value);
    else
        buffer_format(&made, "%0*d%s", (int)edge_size(order) - 1, 0, digits);
    put_made(order, old, &made);
    free(digits);
}

void change_case(text_order *order)
{
    uint64_t sort = roll(order->chance, 4);
    range part = sort == 0 ? any_line(order) : sort == 1 ? any_byte(order) : any_field(order);
    int (*change)(int) = roll_one_in(order->chance, 2) ? toupper : tolower;
    buffer made = {0};
    add_range(&made, order, part);
    for (size_t i = 0; i < made.size; i++)
        made.data[i] = (char)change((unsigned char)made.data[i]);
    put_made(order, part, &made);
}

/* In UTF-8. Unicode folds the first three to ASCII letters, and has digits in many scripts. */
static void add_lookalike(text_order *order, buffer *out, unsigned char byte)
{
    static const char plain[] = "ksi-";
    static const char *const alike[] = {"\xe2\x84\xaa", "\xc5\xbf", "\xc4\xb1", "_"};
    const char *known = memchr(plain, tolower(byte), COUNT_OF(alike));
    unsigned wide = 0xfee0U + byte;
    if (known && !roll_one_in(order->chance, 4))
        buffer_add_text(out, alike[known - plain]);
    else if (isdigit(byte) && roll_one_in(order->chance, 2))
        buffer_format(out, "\xd9%c", 0xa0 + byte - '0');
    else
        buffer_format(out, "\xef%c%c", 0x80 | (wide >> 6 & 0x3f), 0x80 | (wide & 0x3f));
}

void disguise_byte(text_order *order)
{
    range field = any_field(order);
    if (field.start == field.end)
        return;
    size_t at = field.start + roll(order->chance, field.end - field.start);
    unsigned char byte = (unsigned char)order->bytes->data[at];
    uint64_t sort = roll(order->chance, 8);
    buffer made = {0};
    if (sort < 3)
        add_lookalike(order, &made, byte);
    else if (sort == 3)
        buffer_format(&made, "%%%02X", byte);
    else if (sort == 4)
        buffer_format(&made, "\\%c", byte);
    else /* for a mask that folds case or drops the eighth bit, or a match that skips some bytes */
        buffer_add(&made, &(unsigned char){byte ^ (sort == 5 ? 0x20 : sort == 6 ? 0x80 : 1)}, 1);
    put_made(order, (range){at, at + 1}, &made);
}

void wrap_field(text_order *order)
{
    static const char *const wraps[][2] = {
        {"\"", "\""}, {"'", "'"},     {"(", ")"},   {"[", "]"},  {"<", ">"},   {" ", " "},
        {"x", ""},    {"", "x"},      {"x-", ""},   {"", "-x"},  {"x.", ""},   {"", ".x"},
        {"x@", ""},   {"", ":1"},     {"", ":+1"},  {"", ";x"},  {"", ";x=1"}, {"", " ;q=0"},
        {"", "=x"},   {"", " (x)"},   {"(x)", ""},  {"", " #x"}, {"", "%00"},  {"", "%20"},
        {"", "\\"},   {"", "%0d%0a"}, {"\r\n ", ""}};
    /* Unicode's white space and byte order mark, in UTF-8. */
    static const char *const blanks[] = {"\xc2\x85",     "\xc2\xa0",     "\xe2\x80\x83",
                                         "\xe2\x80\xa8", "\xe3\x80\x80", "\xef\xbb\xbf"};
    range field = any_field(order);
    const char *const *ends = ANY_OF(order, wraps), *blank = ANY_OF(order, blanks);
    uint64_t sort = roll(order->chance, 7);
    buffer made = {0};
    buffer_add_text(&made, sort == 0 ? blank : sort == 1 ? "" : ends[0]);
    add_range(&made, order, field);
    buffer_add_text(&made, sort == 0 ? "" : sort == 1 ? blank : ends[1]);
    put_made(order, field, &made);
}

void make_list(text_order *order)
{
    static const char *const separators[] = {", ", ", ", ",", ",", " ", ";", ",,", "\t"};
    range field = any_field(order);
    buffer other = {0}, made = {0};
    uint64_t sort = roll(order->chance, 5);
    if (sort == 0)
        add_range(&other, order, field);
    else if (sort > 1 &&
             is_number(buffer_text(order->bytes) + field.start, field.end - field.start))
        buffer_add_text(&other, sort == 2 ? "0" : "3");
    else if (sort > 1)
        add_other_word(order, &other);
    const char *between = ANY_OF(order, separators);
    if (roll_one_in(order->chance, 2)) {
        add_range(&made, order, field);
        buffer_format(&made, "%s%s", between, buffer_text(&other));
    } else {
        buffer_format(&made, "%s%s", buffer_text(&other), between);
        add_range(&made, order, field);
    }
    buffer_free(&other);
    put_made(order, field, &made);
}
