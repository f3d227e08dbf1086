/* The case alone, without the requests that the driver adds to it. */
#include "plan.h"

#include <stdio.h>
#include <string.h>

enum { LONG_RUN = 100 };

static void put_text(writer *out, const char *text)
{
    put_bytes(out, text_bytes(text));
}

/* As it stands between single quotes, for printf or tr. */
static void put_quoted(writer *out, uint8_t octet)
{
    char text[8] = {(char)octet};
    if (octet == '\r' || octet == '\n' || octet == '\t')
        snprintf(text, sizeof text, "\\%c", octet == '\r' ? 'r' : octet == '\n' ? 'n' : 't');
    else if (octet < ' ' || octet > '~' || strchr("'\\%", octet))
        snprintf(text, sizeof text, "\\%03o", octet);
    put_text(out, text);
}

void put_printf(writer *out, cc_bytes bytes)
{
    put_text(out, bytes.size && *bytes.data == '-' ? "  printf -- '" : "  printf '");
    for (size_t at = 0, run; at < bytes.size; at += run) {
        for (run = 1; at + run < bytes.size && bytes.data[at + run] == bytes.data[at];)
            run++;
        char opening[64];
        snprintf(opening, sizeof opening, "'; printf '%%0%zud' 0 | tr 0 '", run);
        put_text(out, run < LONG_RUN ? "" : opening);
        for (size_t i = 0; i < (run < LONG_RUN ? run : 1); i++)
            put_quoted(out, bytes.data[at]);
        put_text(out, run < LONG_RUN ? "" : "'; printf -- '");
    }
    put_text(out, "'; sleep 1\n");
}

cc_bytes reproduce(cc_plan *making, const void *prepared)
{
    const plan *what = prepared;
    writer out = {0};
    if (what->script_count) {
        put_text(&out, "{\n  sleep 2\n");
        for (size_t i = 0; i < what->script_count; i++)
            put_printf(&out, what->script[i]);
        put_text(&out, what->upstream_closes ? "} | nc -N" : "} | nc");
        put_text(&out, " -l 127.0.0.1 \"${UPSTREAM_PORT:?}\" >/dev/null &\nsleep 1\n");
    }
    put_text(&out, "{\n");
    for (size_t i = 0; i < what->piece_count; i++)
        put_printf(&out, what->pieces[i].bytes);
    put_text(&out, "} | nc -w 3 \"$HOST\" \"$PORT\"\n");
    cc_bytes lines = keep_written(making, &out);
    writer_free(&out);
    return lines;
}
