#include "encoding.h"

void put_varint(writer *out, uint64_t number)
{
    unsigned scale = (unsigned)(number >= 1U << 6) + (number >= 1U << 14) + (number >= 1U << 30);
    put_number(out, (size_t)1 << scale, number | (uint64_t)scale << ((8U << scale) - 2));
}

uint64_t take_varint(reader *in)
{
    uint32_t first = take_number(in, 1);
    uint64_t number = first & 0x3f;
    for (unsigned left = (1U << (first >> 6)) - 1; left > 0; left--)
        number = number << 8 | take_number(in, 1);
    return number;
}

void put_sized(writer *out, cc_bytes content)
{
    put_varint(out, content.size);
    put_bytes(out, content);
}

cc_bytes take_sized(reader *in)
{
    return take_bytes(in, smaller(take_varint(in), SIZE_MAX));
}

void put_zeros(writer *out, size_t count)
{
    static const uint8_t zeros[1024];
    for (; count > 0; count -= smaller(count, sizeof zeros))
        put_bytes(out, (cc_bytes){zeros, smaller(count, sizeof zeros)});
}

reader find_entry(cc_bytes list, unsigned type)
{
    for (reader in = read_from(list); in.rest.size > 0;) {
        unsigned found = take_number(&in, 2);
        reader content = take_block(&in, 2);
        if (found == type)
            return content;
    }
    return (reader){.failed = true};
}

size_t index_of(const cc_value *text, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && !(names[i] && strcmp(names[i], host->text(text, "")) == 0))
        i++;
    return i;
}
