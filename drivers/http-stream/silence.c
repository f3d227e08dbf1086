#include "silence.h"

#include "plan.h"

enum { DEFAULT_QUIET_MS = 10, LONGEST_SPELL_US = 1000000, BYTES_A_MICROSECOND = 8 };

static void stop_asking(cc_exchange *exchange, silence *proof)
{
    if (proof->asking)
        host->close(exchange, CONTROL);
    proof->asking = false;
}

static void wait_a_spell(cc_exchange *exchange, uint64_t spell_us)
{
    host->set_timer(exchange, SPELL_TIMER,
                    spell_us < LONGEST_SPELL_US ? spell_us : LONGEST_SPELL_US);
}

void silence_await(cc_exchange *exchange, silence *proof, doubt needed, size_t unread)
{
    stop_asking(exchange, proof);
    if (!proof->least_spell_us) {
        int64_t ms = host->integer(host->member(host->target_settings(exchange), "quiet_ms"), 0);
        proof->least_spell_us = 1000 * (uint64_t)(ms > 0 && ms < 1000 ? ms : DEFAULT_QUIET_MS);
    }
    proof->proofs = 0;
    proof->needed = needed > IN_A_HURRY && host->hurried(exchange) ? IN_A_HURRY : needed;
    /* An answer that is due is most likely on its way, and a control would only delay it. */
    wait_a_spell(exchange, (needed == UNEXPECTED ? 4 : 1) * proof->least_spell_us +
                               unread / BYTES_A_MICROSECOND);
}

void silence_cancel(cc_exchange *exchange, silence *proof)
{
    stop_asking(exchange, proof);
    host->cancel_timer(exchange, SPELL_TIMER);
}

void silence_ask(cc_exchange *exchange, silence *proof)
{
    if (proof->needed == EXPECTED || proof->needed == LIKELY)
        wait_a_spell(exchange, LONGEST_SPELL_US);
    else
        host->cancel_timer(exchange, SPELL_TIMER);
    proof->asking = true;
    proof->asked_us = host->now();
    proof->reply = (response){0};
    /* With an origin behind the proxy, either may be the slow one. */
    bool asks_origin = proof->proofs % 2 && host->connect_next(exchange, CONTROL, "server");
    proof->asks_in_form = proof->form && !asks_origin;
    if (proof->asks_in_form) {
        proof->form->send(exchange);
        return;
    }
    if (!asks_origin)
        host->connect(exchange, CONTROL, "server", CC_STREAM);
    host->send(exchange, CONTROL, LITERAL(CONTROL_REQUEST));
}

static bool is_answered(silence *proof, cc_bytes data, size_t *used)
{
    if (proof->asks_in_form)
        return proof->form->is_answered(data, used);
    response_part part = response_read(&proof->reply, data);
    *used = part.size;
    return part.kind == END_OF_HEAD || proof->reply.stage == COMPLETE;
}

size_t silence_read(cc_exchange *exchange, silence *proof, cc_bytes data)
{
    size_t used;
    if (!is_answered(proof, data, &used))
        return used;
    stop_asking(exchange, proof);
    /* The spells double, and a server that is slow just now gets longer ones. */
    uint64_t spell = proof->least_spell_us << proof->proofs++, took = host->now() - proof->asked_us;
    if (!is_proved(proof))
        wait_a_spell(exchange, spell > took ? spell : took);
    return data.size;
}

/* A server that takes one connection at a time answers no control while it waits on the case's. If
 * no answer is due from it, that is silence enough. */
bool silence_on_timer(cc_exchange *exchange, silence *proof)
{
    bool is_starved = proof->asking;
    if (is_starved)
        stop_asking(exchange, proof);
    else
        silence_ask(exchange, proof);
    return is_starved;
}

void silence_on_close(cc_exchange *exchange, silence *proof)
{
    proof->asking = false;
    silence_await(exchange, proof, proof->needed, 0);
}

bool is_proved(const silence *proof)
{
    return proof->proofs >= proof->needed;
}
