#include "plan.h"

static void read_pieces(cc_plan *making, const cc_value *test_case, plan *made)
{
    const cc_value *later = host->member(test_case, "later");
    made->piece_count = 1 + host->length(later);
    made->pieces = host->allocate(making, made->piece_count * sizeof(piece));
    cc_bytes *parts = host->allocate(making, made->piece_count * sizeof *parts);
    for (size_t i = 0; i < made->piece_count; i++)
        made->pieces[i].bytes = parts[i] = host->bytes(
            making, i ? host->element(later, i - 1) : host->member(test_case, "stream"));
    made->stream = made->piece_count == 1 ? parts[0] : host->join(making, parts, made->piece_count);
}

void plan_script(cc_plan *making, const cc_value *test_case, plan *made)
{
    const cc_value *script = host->member(test_case, "upstream");
    made->script_count = host->length(script);
    made->script = host->allocate(making, made->script_count * sizeof(cc_bytes));
    for (size_t i = 0; i < made->script_count; i++)
        made->script[i] = host->bytes(making, host->element(script, i));
    made->upstream_closes = host->boolean(host->member(test_case, "upstream_closes"), false);
    if (made->upstream_closes && !made->script_count)
        host->reject(making, "upstream_closes", "this key goes only with upstream");
}

static void count_requests(plan *made, writer *heads)
{
    reader in = read_from(made->stream);
    size_t at = 0, sent = made->pieces[0].bytes.size;
    message next;
    do {
        take_request(&in, (line_rules){0}, &next);
        made->traits |= next.traits;
        made->request_count += next.extent == WHOLE;
        put_number(heads, 1, has_method(&next, "HEAD"));
        while (at + 1 < made->piece_count && sent < made->stream.size - in.rest.size)
            sent += made->pieces[++at].bytes.size;
        made->pieces[at].answers_due += next.extent != NO_MESSAGE && next.extent != INCOMPLETE;
    } while (next.extent == WHOLE && made->request_count <= MAX_REQUESTS);
    made->ends_whole = next.extent == NO_MESSAGE;
    made->stops_short = next.extent == INCOMPLETE;
    for (size_t i = 1; i < made->piece_count; i++)
        made->pieces[i].answers_due += made->pieces[i - 1].answers_due;
}

void refuse_own_path(cc_plan *making, const char *key, cc_bytes text)
{
    if (contains(text, LITERAL(OWN_PATH)))
        host->reject(making, key, "paths that begin with %s are the driver's own", OWN_PATH);
}

void allow_any_answer(cc_plan *making)
{
    host->expect(making, host->parse(LITERAL("[{}]")));
}

const void *prepare(cc_plan *making, const cc_value *test_case)
{
    plan *made = host->allocate(making, sizeof *made);
    read_pieces(making, test_case, made);
    plan_script(making, test_case, made);
    writer heads = {0};
    count_requests(made, &heads);
    made->heads = keep_written(making, &heads);
    writer_free(&heads);
    if (made->request_count > MAX_REQUESTS)
        host->reject(making, "stream", "it has more than the limit of %d requests", MAX_REQUESTS);
    refuse_own_path(making, "stream", made->stream);
    if (made->ends_whole && made->piece_count == 1 && !made->script_count &&
        !(made->traits & ~PLAIN_TRAITS))
        made->with_last_request =
            host->join(making, (cc_bytes[]){made->stream, LITERAL(LAST_REQUEST)}, 2);
    /* The oracle accuses by itself, and a difference that it allows is no finding. */
    allow_any_answer(making);
    return made;
}
