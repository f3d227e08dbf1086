#include "observation.h"

#include <stdlib.h>

enum { MOST_NOTED_REQUESTS = 8 };

/* Fields of one name keep their order, which is the only order that has a meaning. */
static int compare_fields(const void *one, const void *other)
{
    const field *a = one, *b = other;
    for (size_t i = 0; i < a->name.size && i < b->name.size; i++)
        if (lower_case(a->name.data[i]) != lower_case(b->name.data[i]))
            return lower_case(a->name.data[i]) - lower_case(b->name.data[i]);
    if (a->name.size != b->name.size)
        return a->name.size < b->name.size ? -1 : 1;
    return (a->name.data > b->name.data) - (a->name.data < b->name.data);
}

static cc_value *fields_value(cc_bytes fields)
{
    field *sorted = NULL;
    size_t count = 0;
    for (reader in = read_from(fields); in.rest.size; count++) {
        sorted = with_room(sorted, count, sizeof *sorted);
        sorted[count].name = take_block(&in, FIELD_WIDTH).rest;
        sorted[count].value = take_block(&in, FIELD_WIDTH).rest;
    }
    if (count)
        qsort(sorted, count, sizeof *sorted, compare_fields);
    cc_value *pairs = host->new_array();
    for (size_t i = 0; i < count; i++) {
        cc_value *pair = host->new_array();
        host->append(pair, host->new_bytes(sorted[i].name));
        host->append(pair, host->new_bytes(sorted[i].value));
        host->append(pairs, pair);
    }
    free(sorted);
    return pairs;
}

cc_value *request_value(const deed *taken)
{
    cc_value *request = host->new_object();
    host->set(request, "method", host->new_bytes(taken->method));
    host->set(request, "target", host->new_bytes(taken->target));
    host->set(request, "body", host->new_bytes(taken->body));
    if (taken->body_size > SHOWN_BODY)
        host->set(request, "length", host->new_integer((int64_t)taken->body_size));
    if (taken->has_fields)
        host->set(request, "fields", fields_value(taken->fields));
    return request;
}

void observe_conduct(cc_exchange *exchange, const conduct *seen)
{
    cc_value *requests = host->new_array();
    int refusal = 0;
    for (size_t i = 0; i < seen->count; i++) {
        const deed *next = &seen->deeds[i];
        refusal = next->taken ? 0 : refusal || next->status < 400 ? refusal : next->status;
        if (next->taken)
            host->append(requests, request_value(next));
    }
    host->observe(exchange, "requests", requests);
    host->observe(exchange, "end",
                  host->new_text(refusal                  ? "refused"
                                 : seen->ending == CLOSES ? "closed"
                                                          : "open"));
    if (refusal)
        host->note(exchange, "status", host->new_integer(refusal));
}

void observe_responses(cc_exchange *exchange, const answers *got)
{
    cc_value *responses = host->new_array();
    /* Timing decides whether a proxy sends a part of a broken response, or none of it. */
    size_t whole = got->count - (got->count && !last_answer(got)->is_whole && !got->may_lack_body);
    for (size_t i = 0; i < whole; i++) {
        const answer *given = &got->items[i];
        cc_value *entry = host->new_object();
        host->set(entry, "status", host->new_integer(given->status));
        /* A proxy's own error page may hold the time. */
        host->set(entry, "body",
                  host->new_bytes(given->status < 400 ? written(&given->content) : LITERAL("")));
        host->append(responses, entry);
    }
    host->observe(exchange, "responses", responses);
}

static void add_reading(cc_value *readings, const cc_value *requests, bool is_refused)
{
    cc_value *reading = host->new_object();
    host->set(reading, "requests", host->copy(requests));
    if (is_refused)
        host->set(reading, "end", host->new_text("refused"));
    host->append(readings, reading);
}

/* In the form of `expect`: the longest lawful reading, and each place where the RFC offers a
 * refusal. That a server may also stop anywhere else goes without saying. */
static cc_value *lawful_readings(cc_bytes stream)
{
    cc_value *readings = host->new_array(), *requests = host->new_array();
    reader in = read_from(stream);
    message next = {0};
    bool is_invalid = false;
    for (size_t i = 0; i < MOST_NOTED_REQUESTS && !(next.traits & CLOSING_TRAITS); i++) {
        take_request(&in, (line_rules){0}, &next);
        is_invalid =
            next.traits & (UNFRAMED_TRAITS | INVALID_TRAITS | TRAIT(CODING_IN_OLD_VERSION));
        if (next.extent != WHOLE || is_invalid)
            break;
        if (next.traits & ~VALID_TRAITS & ~TRAIT(UNUSUAL))
            add_reading(readings, requests, true);
        deed taken = deed_of_taking(&next);
        taken.target = first_bytes(taken.target, SHOWN_BODY);
        host->append(requests, request_value(&taken));
    }
    add_reading(readings, requests, is_invalid);
    host->release(requests);
    return readings;
}

void observe_faults(cc_exchange *exchange, const verdict *found, cc_bytes stream)
{
    if (!found->count)
        return;
    for (const fault *next = found->faults; next < found->faults + found->count; next++)
        host->fault(exchange,
                    &(cc_rule){next->rule.rfc, next->rule.section, next->rule.level, next->harm,
                               next->does, next->framing, next->rule.sentence, false});
    if (found->faults[0].is_in_reading)
        host->note(exchange, "allowed", lawful_readings(stream));
}
