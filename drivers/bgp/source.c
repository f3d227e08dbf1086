#include "source.h"

static const char *full_name(source in, const char *key, const char *ending)
{
    const cc_bytes parts[] = {text_bytes(in.path), text_bytes(key), text_bytes(ending)};
    return (const char *)host->join(in.plan, parts, COUNT(parts)).data;
}

const cc_value *at(source in, const char *key)
{
    return host->member(in.object, key);
}

source part_at(source in, const char *key)
{
    return (source){in.plan, at(in, key), full_name(in, key, ".")};
}

source element_at(source in, const char *key, size_t index)
{
    source list = part_at(in, key);
    return (source){in.plan, host->element(list.object, index), list.path};
}

uint32_t number_at(source in, const char *key, uint32_t fallback)
{
    return (uint32_t)host->integer(at(in, key), fallback);
}

cc_bytes bytes_at(source in, const char *key)
{
    return host->bytes(in.plan, at(in, key));
}

void refuse(source in, const char *key, const char *problem)
{
    host->reject(in.plan, full_name(in, key, ""), "%s", problem);
}

void check_fit(source in, const char *key, const writer *out)
{
    if (out->overflowed)
        refuse(in, key, "too long for its length field, or for 65535 octets in all");
}

length_field begin_framed(writer *out, uint8_t type, source frame)
{
    cc_bytes marker = bytes_at(frame, "marker");
    if (at(frame, "marker") && marker.size != MARKER_SIZE)
        refuse(frame, "marker", "must be 16 octets");
    return begin_message(out, type, marker);
}

void end_as_given(writer *out, length_field field, source in, const char *key)
{
    end_block_stating(out, field, host->integer(at(in, key), -1));
}
