#include "hpack.h"

enum { SYMBOLS = 257, LONGEST_CODE = 30 };

/* The code of RFC 7541 appendix B is canonical, so its lengths define it. */
static const uint8_t code_lengths[SYMBOLS] = {
    13, 23, 28, 28, 28, 28, 28, 28, 28, 24, 30, 28, 28, 30, 28, 28, 28, 28, 28, 28, 28, 28, 30, 28,
    28, 28, 28, 28, 28, 28, 28, 28, 6,  10, 10, 12, 13, 6,  8,  11, 10, 10, 8,  11, 8,  6,  6,  6,
    5,  5,  5,  6,  6,  6,  6,  6,  6,  6,  7,  8,  15, 6,  12, 10, 13, 6,  7,  7,  7,  7,  7,  7,
    7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  7,  8,  7,  8,  13, 19, 13, 14, 6,
    15, 5,  6,  5,  6,  5,  6,  6,  6,  5,  7,  7,  6,  6,  6,  5,  6,  7,  6,  5,  5,  6,  7,  7,
    7,  7,  7,  15, 11, 14, 13, 28, 20, 22, 20, 20, 22, 22, 22, 23, 22, 23, 23, 23, 23, 23, 24, 23,
    24, 24, 22, 23, 24, 23, 23, 23, 23, 21, 22, 23, 22, 23, 23, 24, 22, 21, 20, 22, 22, 23, 23, 21,
    23, 22, 22, 24, 21, 22, 23, 23, 21, 21, 22, 21, 23, 22, 23, 23, 20, 22, 22, 22, 23, 22, 22, 23,
    26, 26, 20, 19, 22, 23, 22, 25, 26, 26, 26, 27, 27, 26, 24, 25, 19, 21, 26, 27, 27, 26, 27, 24,
    21, 21, 26, 26, 28, 27, 27, 27, 20, 24, 20, 21, 22, 21, 21, 23, 22, 22, 25, 25, 24, 24, 26, 23,
    26, 27, 26, 26, 27, 27, 27, 27, 27, 28, 27, 27, 27, 27, 27, 26, 30};

/* `pattern` holds the bits above the prefix. */
static void put_integer(writer *out, uint8_t pattern, unsigned prefix_bits, uint64_t number)
{
    uint64_t full = (1U << prefix_bits) - 1;
    put_number(out, 1, pattern | (number < full ? number : full));
    if (number < full)
        return;
    for (number -= full; number >= 0x80; number >>= 7)
        put_number(out, 1, 0x80 | (number & 0x7f));
    put_number(out, 1, number);
}

typedef struct bit_writer {
    writer octets;
    uint64_t bits;
    unsigned count; /* of the bits that fill no octet yet */
} bit_writer;

static void put_bits(bit_writer *out, unsigned count, uint32_t bits)
{
    out->bits = out->bits << count | bits;
    for (out->count += count; out->count >= 8; out->count -= 8)
        put_number(&out->octets, 1, out->bits >> (out->count - 8));
}

static void put_huffman(bit_writer *out, cc_bytes text, const char *more_bits)
{
    uint32_t codes[SYMBOLS], next = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++, next <<= 1)
        for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
            if (code_lengths[symbol] == length)
                codes[symbol] = next++;
    for (size_t i = 0; i < text.size; i++)
        put_bits(out, code_lengths[text.data[i]], codes[text.data[i]]);
    for (; *more_bits; more_bits++)
        put_bits(out, 1, *more_bits == '1');
    while (out->count)
        put_bits(out, 1, 1);
}

/* A negative length stands for the true one. */
static void put_string(writer *out, cc_bytes text, bool huffman, const char *more_bits,
                       int64_t length)
{
    bit_writer coded = {0};
    if (huffman) {
        put_huffman(&coded, text, more_bits);
        text = written(&coded.octets);
    }
    put_integer(out, huffman ? 0x80 : 0, 7, length < 0 ? text.size : (uint64_t)length);
    put_bytes(out, text);
    writer_free(&coded.octets);
}

void put_field(writer *out, cc_bytes name, cc_bytes value)
{
    put_number(out, 1, 0);
    put_string(out, name, false, "", -1);
    put_string(out, value, false, "", -1);
}

void put_request_head(writer *out, cc_bytes method, const char *scheme, cc_bytes path)
{
    put_field(out, LITERAL(":method"), method);
    put_field(out, LITERAL(":scheme"), text_bytes(scheme));
    put_field(out, LITERAL(":authority"), LITERAL(AUTHORITY));
    put_field(out, LITERAL(":path"), path);
}

void put_table_size(writer *out, uint64_t size)
{
    put_integer(out, 0x20, 5, size);
}

static void put_literal(cc_plan *making, writer *out, const cc_value *line)
{
    const char *indexing = host->text(host->member(line, "indexing"), "none");
    const char *more_bits = host->text(host->member(line, "more_bits"), "");
    bool huffman = host->boolean(host->member(line, "huffman"), false);
    uint64_t index = (uint64_t)host->integer(host->member(line, "index"), 0);
    if (strcmp(indexing, "incremental") == 0)
        put_integer(out, 0x40, 6, index);
    else
        put_integer(out, strcmp(indexing, "never") == 0 ? 0x10 : 0, 4, index);
    if (!index)
        put_string(out, host->bytes(making, host->member(line, "name")), huffman, "", -1);
    else if (host->member(line, "name"))
        host->reject(making, "frames", "a field has a name or an index, not both");
    if (*more_bits && !huffman)
        host->reject(making, "frames", "more_bits goes only with huffman");
    put_string(out, host->bytes(making, host->member(line, "value")), huffman, more_bits,
               host->integer(host->member(line, "length"), -1));
}

static void put_representation(cc_plan *making, writer *out, const cc_value *line)
{
    const char *key = host->next_key(line, NULL);
    bool stands_alone = key && !host->next_key(line, key);
    const cc_value *only = stands_alone ? host->member(line, key) : NULL;
    if (host->member(line, "value") && !host->member(line, "table_size") &&
        !host->member(line, "bytes"))
        put_literal(making, out, line);
    else if (only && strcmp(key, "index") == 0)
        put_integer(out, 0x80, 7, (uint64_t)host->integer(only, 0));
    else if (only && strcmp(key, "table_size") == 0)
        put_table_size(out, (uint64_t)host->integer(only, 0));
    else if (only && strcmp(key, "bytes") == 0)
        put_bytes(out, host->bytes(making, only));
    else
        host->reject(making, "frames",
                     "a field has a value, or else just one of index, table_size and bytes");
}

void put_fields(cc_plan *making, writer *out, const cc_value *fields, const char *scheme)
{
    for (size_t i = 0; i < host->length(fields); i++) {
        const cc_value *line = host->element(fields, i);
        const char *word = host->text(line, NULL);
        if (word && strcmp(word, ":scheme") == 0)
            put_field(out, text_bytes(word), text_bytes(scheme));
        else if (word)
            put_request_head(out, text_bytes(word), scheme, LITERAL("/"));
        else if (host->kind(line) == CC_ARRAY)
            put_field(out, host->bytes(making, host->element(line, 0)),
                      host->bytes(making, host->element(line, 1)));
        else
            put_representation(making, out, line);
    }
}
