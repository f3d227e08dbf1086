#include "plan.h"

#include "certificate.h"

#include <stdio.h>

static const char *const step_keys[STEP_KINDS] = {"line", "pipeline", "raw", "chunk", "starttls"};
/* In the order of their bits. */
static const char *const field_names[] = {"codes",      "unasked", "replies",     "greeting",
                                          "extensions", "mail",    "syntax_error"};

static unsigned field_named(const char *name)
{
    if (strcmp(name, "bounces") == 0)
        return MAIL;
    for (unsigned i = 0; i < COUNT(field_names); i++)
        if (strcmp(name, field_names[i]) == 0)
            return 1U << i;
    return 0;
}

static unsigned fields_in(const cc_value *answer)
{
    unsigned fields = 0;
    for (const char *key = NULL; (key = host->next_key(answer, key));)
        fields |= field_named(key);
    return fields;
}

static void choose_fields(smtp_plan *made, const cc_value *test_case)
{
    const cc_value *expect = host->member(test_case, "expect");
    const cc_value *observe = host->member(test_case, "observe");
    for (size_t i = 0; i < host->length(expect); i++)
        made->judged |= fields_in(host->element(expect, i));
    made->observed = made->judged | fields_in(host->member(test_case, "if_offered")) |
                     fields_in(host->member(host->member(test_case, "if_broken"), "answer"));
    for (size_t i = 0; i < host->length(observe); i++)
        made->observed |= field_named(host->text(host->element(observe, i), ""));
    if (made->observed || host->length(host->member(test_case, "then")))
        made->observed |= CODES | UNASKED;
}

static void put_line(cc_plan *making, writer *stream, const cc_value *line)
{
    put_bytes(stream, host->bytes(making, line));
    put_bytes(stream, LITERAL("\r\n"));
}

static step_kind put_step(cc_plan *making, writer *stream, const cc_value *given)
{
    step_kind kind = LINE;
    unsigned kinds = 0;
    for (step_kind each = LINE; each < STEP_KINDS; each++) {
        if (host->member(given, step_keys[each])) {
            kind = each;
            kinds++;
        }
    }
    if (kinds != 1)
        host->reject(making, "then",
                     "a step needs exactly one of line, pipeline, raw, chunk and starttls");
    if (kind != CHUNK && host->member(given, "last"))
        host->reject(making, "then", "last belongs to a chunk");

    const cc_value *value = host->member(given, step_keys[kind]);
    if (kind == LINE || kind == STARTTLS) {
        put_line(making, stream, value);
    } else if (kind == PIPELINE) {
        for (size_t i = 0; i < host->length(value); i++)
            put_line(making, stream, host->element(value, i));
    } else {
        cc_bytes bytes = host->bytes(making, value);
        char command[48] = "";
        if (kind == CHUNK)
            snprintf(command, sizeof command, "BDAT %zu%s\r\n", bytes.size,
                     host->boolean(host->member(given, "last"), false) ? " LAST" : "");
        put_bytes(stream, text_bytes(command));
        put_bytes(stream, bytes);
    }
    return kind;
}

/* Other cases keep a server that discards mail and offers no TLS, which is faster. */
static void set_up(cc_plan *making, bool delivers, bool uses_tls)
{
    if (delivers)
        host->setup_value(making, "deliver", host->new_boolean(true));
    if (uses_tls) {
        host->setup_value(making, "tls", host->new_boolean(true));
        set_up_certificate(making);
    }
    if (delivers || uses_tls)
        host->share_with(making, !uses_tls ? "deliver" : delivers ? "deliver, tls" : "tls");
}

const void *prepare(cc_plan *making, const cc_value *test_case)
{
    const cc_value *commands = host->member(test_case, "commands");
    const cc_value *then = host->member(test_case, "then");
    size_t plain = host->length(commands), count = plain + host->length(then);
    smtp_plan *made = host->allocate(making, sizeof *made + count * sizeof(step));
    writer stream = {0};
    bool uses_tls = false;
    for (size_t i = 0; i < count; i++) {
        if (i < plain)
            put_line(making, &stream, host->element(commands, i));
        else
            made->steps[i].kind = put_step(making, &stream, host->element(then, i - plain));
        made->steps[i].end = stream.size;
        uses_tls |= made->steps[i].kind == STARTTLS;
    }
    made->step_count = count;
    made->stream = keep_written(making, &stream);
    writer_free(&stream);
    choose_fields(made, test_case);
    set_up(making, made->observed & MAIL, uses_tls);
    return made;
}
