#include "frame.h"

length_field begin_message(writer *out, uint8_t type, cc_bytes marker)
{
    size_t start = out->size;
    for (size_t i = 0; i < MARKER_SIZE; i++)
        put_number(out, 1, i < marker.size ? marker.data[i] : 0xff);
    length_field length = begin_block(out, 2);
    length.counts_from = start;
    put_number(out, 1, type);
    return length;
}

void put_message(writer *out, uint8_t type, cc_bytes body)
{
    length_field length = begin_message(out, type, (cc_bytes){0});
    put_bytes(out, body);
    end_block(out, length);
}

bool is_right_marker(cc_bytes marker)
{
    for (size_t i = 0; i < marker.size; i++)
        if (marker.data[i] != 0xff)
            return false;
    return true;
}
