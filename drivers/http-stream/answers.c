#include "answers.h"

#include <stdlib.h>

enum { METHOD = 1, TARGET = 2, LENGTH = 4, FIELDS = 8, BODY = 16 };
/* A lenient server may find a few more requests than a strict reader. */
enum { SPARE_ANSWERS = 100 };

void *with_room(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    void *grown = realloc(items, (count ? 2 * count : 1) * item_size);
    if (!grown)
        abort();
    return grown;
}

static bool put_decoded(writer *out, cc_bytes hex)
{
    for (; hex.size; hex = rest_from(hex, 2)) {
        cc_bytes pair = first_bytes(hex, 2);
        put_number(out, 1, take_digits(&pair, 16));
        if (pair.size || hex.size < 2)
            return false;
    }
    return true;
}

static bool put_fields(writer *out, cc_bytes pairs)
{
    bool good = true;
    for (reader list = read_from(pairs); good && pairs.size && !list.failed;) {
        cc_bytes pair = take_element(&list), name = first_bytes(pair, span_until(pair, "="));
        cc_bytes halves[] = {name, rest_from(pair, name.size + 1)};
        good = name.size < pair.size;
        for (size_t i = 0; i < COUNT(halves); i++) {
            length_field length = begin_block(out, FIELD_WIDTH);
            good = good && put_decoded(out, halves[i]);
            end_block(out, length);
        }
    }
    return good;
}

static bool lists_close(cc_bytes options)
{
    for (reader list = read_from(options); !list.failed;)
        if (same_but_for_case(take_element(&list), LITERAL("close")))
            return true;
    return false;
}

static void mark_part(answer *into, unsigned part)
{
    into->repeats_a_part |= (into->echo_parts & part) != 0;
    into->echo_parts |= part;
}

const char *answer_add_field(answer *into, cc_bytes name, cc_bytes value)
{
    if (same_but_for_case(name, LITERAL("Connection"))) {
        into->says_close |= lists_close(value);
    } else if (same_but_for_case(name, LITERAL("Echo-Method"))) {
        mark_part(into, METHOD);
        return put_decoded(&into->method, value) ? NULL : "Echo-Method is not hexadecimal";
    } else if (same_but_for_case(name, LITERAL("Echo-Target"))) {
        mark_part(into, TARGET);
        return put_decoded(&into->target, value) ? NULL : "Echo-Target is not hexadecimal";
    } else if (same_but_for_case(name, LITERAL("Echo-Body"))) {
        mark_part(into, BODY);
        return put_decoded(&into->body, value) ? NULL : "Echo-Body is not hexadecimal";
    } else if (same_but_for_case(name, LITERAL("Echo-Length"))) {
        mark_part(into, value.size ? LENGTH : 0);
        into->body_size = take_digits(&value, 10);
        return value.size ? "Echo-Length is not a decimal number" : NULL;
    } else if (same_but_for_case(name, LITERAL("Echo-Fields"))) {
        into->echo_parts |= FIELDS;
        if (!put_fields(&into->fields, value))
            return "Echo-Fields is not NAME=VALUE pairs in hexadecimal, joined by commas";
    } else if (same_but_for_case(name, LITERAL(REPLY_NUMBER))) {
        for (size_t i = 0; i < value.size; i++)
            into->number = into->number * 10 + value.data[i] - '0';
    }
    return NULL;
}

bool is_echo(const answer *given)
{
    return given->status / 100 == 2 && given->echo_parts;
}

/* Servers answer these methods without their application. */
static bool may_answer_itself(const plan *what)
{
    return what->script_count || contains(what->stream, LITERAL("OPTIONS")) ||
           contains(what->stream, LITERAL("TRACE")) || contains(what->stream, LITERAL("CONNECT"));
}

const char *lack_of_echo(const answer *given)
{
    if (!given->echo_parts)
        return "the answer has no Echo-Method, Echo-Target or Echo-Length: the server must run an "
               "echo application";
    if (given->repeats_a_part)
        return "the echo has one of its fields twice";
    if (!(given->echo_parts & METHOD))
        return "the echo lacks Echo-Method";
    if (!(given->echo_parts & TARGET))
        return "the echo lacks Echo-Target";
    if (!(given->echo_parts & LENGTH))
        return "the echo lacks Echo-Length";
    if (given->body.size > SHOWN_BODY)
        return "Echo-Body holds more than the first 1,024 bytes";
    if (given->body.size == (given->body_size < SHOWN_BODY ? given->body_size : SHOWN_BODY))
        return NULL;
    return given->body.size ? "Echo-Body and Echo-Length disagree" : "the echo lacks Echo-Body";
}

void answer_free(answer *done)
{
    writer_free(&done->method);
    writer_free(&done->target);
    writer_free(&done->body);
    writer_free(&done->fields);
    writer_free(&done->content);
    *done = (answer){0};
}

static void end_head(answers *got)
{
    answer *next = &got->next;
    next->status = got->reply.status;
    if (next->status / 100 == 2 && !next->number &&
        (next->echo_parts || !may_answer_itself(got->plan)))
        got->trouble = lack_of_echo(next);
    if (is_echo(next) && got->reply.stage == IN_BODY_UNTIL_CLOSE && !next->says_close &&
        !same_bytes(written(&next->method), LITERAL("HEAD")))
        got->trouble = "the echo lacks Content-Length: 0";
    if (got->count > got->plan->request_count + got->plan->stream.size / 16 + SPARE_ANSWERS)
        got->trouble = "the responses do not end";
    if (is_echo(next) && same_bytes(written(&next->method), LITERAL("GET")) &&
        contains(written(&next->target), LITERAL(OWN_PATH))) {
        got->took_last = true;
        answer_free(next);
        return;
    }
    got->may_lack_body = number_in(got->plan->heads, got->count, 1);
    got->items = with_room(got->items, got->count, sizeof *next);
    got->items[got->count++] = *next;
    *next = (answer){0};
}

static void end_response(answers *got)
{
    got->items[got->count - 1].is_whole = true;
    got->reply = (response){0};
    got->may_lack_body = false;
}

static size_t read_part(answers *got, cc_bytes data)
{
    /* Stray bytes after a scripted response leave that to be judged. */
    got->is_lost |= got->plan->script_count && got->count && got->reply.stage == AT_STATUS_LINE &&
                    span_until(data, "\r\n") && !may_be_status_line(data);
    if (got->took_last || got->is_lost || last_answer(got)->status == 101)
        return data.size;
    if (got->may_lack_body && may_be_status_line(data))
        end_response(got);
    got->may_lack_body = false;
    if (got->count && got->reply.stage == AT_STATUS_LINE && span_until(data, "\r\n") == 0)
        return 1;
    response_part part = response_read(&got->reply, data);
    if (part.kind == FIELD_PART) {
        got->trouble = answer_add_field(&got->next, part.name, part.value);
    } else if (part.kind == END_OF_HEAD) {
        end_head(got);
    } else if (part.kind == BODY_PART) {
        writer *content = &got->items[got->count - 1].content;
        put_bytes(content, first_bytes(part.value, SHOWN_BODY - content->size));
    }
    if (got->reply.stage == COMPLETE && !got->reply.status)
        got->trouble = "an answer has no status line";
    else if (got->reply.stage == COMPLETE && !got->took_last)
        end_response(got);
    else if (part.size == 0 && data.size > MAX_LINE_SIZE)
        got->trouble = LINE_TOO_LONG;
    return part.size;
}

size_t answers_read(answers *got, cc_bytes data)
{
    size_t used = 0;
    for (size_t step = 1; step && used < data.size && !got->trouble; used += step)
        step = read_part(got, rest_from(data, used));
    return used;
}

void answers_close(answers *got)
{
    if (!got->took_last && (got->may_lack_body || got->reply.stage == IN_BODY_UNTIL_CLOSE))
        end_response(got);
}

bool is_between_answers(const answers *got)
{
    return got->reply.stage == AT_STATUS_LINE || got->may_lack_body || got->took_last;
}

const answer *last_answer(const answers *got)
{
    static const answer none;
    return got->count ? &got->items[got->count - 1] : &none;
}

deed deed_of(const answer *given)
{
    return (deed){.taken = is_echo(given),
                  .says_close = given->says_close,
                  .status = given->status,
                  .method = written(&given->method),
                  .target = written(&given->target),
                  .body = written(&given->body),
                  .body_size = given->body_size,
                  .has_fields = given->echo_parts & FIELDS,
                  .fields = written(&given->fields)};
}

void answers_free(answers *got)
{
    for (size_t i = 0; i < got->count; i++)
        answer_free(&got->items[i]);
    free(got->items);
    answer_free(&got->next);
    *got = (answers){.plan = got->plan};
}
