#include "assembly.h"

cc_bytes assembly_add(assembly *stream, uint64_t offset, cc_bytes piece, size_t limit)
{
    if (offset >= limit || piece.size == 0)
        return (cc_bytes){0};
    piece = first_bytes(piece, limit - offset);
    size_t missing = larger(offset + piece.size, stream->bytes.size) - stream->bytes.size;
    put_zeros(&stream->bytes, missing);
    put_zeros(&stream->arrived, missing);
    memcpy(stream->bytes.data + offset, piece.data, piece.size);
    memset(stream->arrived.data + offset, 1, piece.size);
    size_t before = stream->whole;
    while (stream->whole < stream->arrived.size && stream->arrived.data[stream->whole])
        stream->whole++;
    return rest_from(assembled(stream), before);
}

cc_bytes assembled(const assembly *stream)
{
    return (cc_bytes){stream->bytes.data, stream->whole};
}

void assembly_free(assembly *stream)
{
    writer_free(&stream->bytes);
    writer_free(&stream->arrived);
}
