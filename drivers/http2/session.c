#include "session.h"

#include "../http-stream/observation.h"

enum { LONGEST_ANSWER_US = 4000000, LONGEST_LINGER_US = 3000000, USUAL_ARRIVALS = 10 };

/* It empties `out`. */
static void transmit(cc_exchange *exchange, session *state, writer *out)
{
    if (out->size) {
        read_sent(&state->link, written(out));
        host->send(exchange, CLIENT, written(out));
    }
    writer_free(out);
}

static void put_replies(writer *out, connection *link)
{
    if (!is_between_frames(link) || has_failed(link))
        return;
    for (size_t i = 0; i < link->settings_due; i++)
        put_frame(out, &(frame){.type = SETTINGS, .flags = ACK}, -1, (cc_bytes){0});
    for (reader in = read_from(written(&link->pings_due)); in.rest.size;)
        put_frame(out, &(frame){.type = PING, .flags = ACK}, -1, take_bytes(&in, PING_SIZE));
    link->pings_due.size = 0;
}

static void send_ping(cc_exchange *exchange, session *state)
{
    if (!is_between_frames(&state->link))
        return;
    writer out = {0};
    put_frame(&out, &(frame){.type = PING}, -1, LITERAL(OWN_PING));
    transmit(exchange, state, &out);
    state->own_pings++;
    state->seen.was_pinged = true;
}

static bool is_cut_short(const session *state)
{
    const connection *link = &state->link;
    for (size_t i = 0; i < link->stream_count; i++)
        if (is_unfinished(&link->streams[i]))
            return true;
    size_t own_pings_due = state->own_pings - link->own_ping_replies;
    return state->wait != LAST_WORD || link->pings.size > own_pings_due * PING_SIZE;
}

static void conclude(cc_exchange *exchange, session *state)
{
    outcome *seen = &state->seen;
    connection *link = &state->link;
    add_late_breaches(link);
    if (seen->fate == IS_CLOSED && link->has_goaway && !has_failed(link) && !is_at_fault(link))
        seen->fate = HAS_LEFT;
    const char *trouble = seen->fate == HAS_LEFT && is_cut_short(state)
                              ? "the server shut the connection down before the case's end"
                              : list_arrivals(link, state->upstream, &seen->arrived);
    if (trouble) {
        finish_inconclusive(exchange, trouble);
        return;
    }
    observe_outcome(exchange, seen);
    if (!state->upstream || !state->upstream->relays)
        judge_outcome(exchange, seen);
    verdict found = {0};
    if (state->upstream)
        upstream_report(state->upstream, &found);
    observe_faults(exchange, &found, (cc_bytes){0});
    host->finish(exchange, CC_ANSWERED);
}

void end_case(cc_exchange *exchange, session *state, fate how)
{
    if (how == LIVES && has_failed(&state->link))
        add_fault(&state->link, (breach){.rule = LIVES_AFTER_ERROR});
    state->seen.fate = how;
    state->has_ended = true;
    host->cancel_timer(exchange, LINGER_TIMER);
    host->close(exchange, CLIENT);
    /* A close with no word may be a server that is overloaded or dying. And what a proxy still had
     * to pass on comes in ahead of a control. */
    if (state->upstream || (how == IS_CLOSED && !state->link.has_goaway)) {
        silence_await(exchange, &state->proof, ONE_CONTROL, 0);
        silence_ask(exchange, &state->proof);
    } else {
        conclude(exchange, state);
    }
}

/* How surprising silence would be; 0 if there is nothing to wait for. */
static doubt doubt_of_stream(const connection *link, const stream *open)
{
    bool is_held = room_on(link, open) <= 0;
    if (!is_unfinished(open))
        return 0;
    if (open->flaw || link->minor.stream == open->id)
        return open->is_sent || open->flaw_is_provable ? UNEXPECTED : LIKELY;
    if (!open->is_sent || (is_held && open->reply.status))
        return EXPECTED;
    return is_held || link->fatal.rule || link->is_lost || link->has_goaway ? LIKELY : UNEXPECTED;
}

static doubt doubt_of_streams(const connection *link)
{
    doubt most = 0;
    for (size_t i = 0; i < link->stream_count; i++) {
        doubt own = doubt_of_stream(link, &link->streams[i]);
        most = own > most ? own : most;
    }
    return most;
}

static doubt doubt_at_end(const session *state)
{
    const connection *link = &state->link;
    bool awaits_ping = link->own_ping_replies < state->own_pings;
    if (has_failed(link))
        return awaits_ping || !state->is_quiet ? EXPECTED : 0;
    if (awaits_ping)
        return link->has_goaway ? LIKELY : UNEXPECTED;
    if (state->is_quiet)
        return 0;
    /* An error that is due may be slower than a PING. */
    if (!state->own_pings || link->fatal.rule)
        return LIKELY;
    if (link->pings.size || owes_ack(link))
        return UNEXPECTED;
    doubt open = doubt_of_streams(link);
    return !open && link->has_goaway ? EXPECTED : open;
}

static void await_silence(cc_exchange *exchange, session *state, doubt needed, size_t unread)
{
    if (state->is_inside_frame)
        needed = UNEXPECTED;
    else if (state->upstream && upstream_withholds(state->upstream))
        needed = state->upstream->relays ? LIKELY : EXPECTED;
    silence_await(exchange, &state->proof, needed, unread);
}

/* Returns false once the wait is over, and the next step is due. */
static bool keep_waiting(cc_exchange *exchange, session *state, size_t unread)
{
    doubt needed = state->wait == LAST_WORD ? doubt_at_end(state) : doubt_of_streams(&state->link);
    if (state->wait == GREETING && !state->link.server.frames)
        return true;
    if (state->wait <= RESPONSES && needed <= EXPECTED && !owes_ack(&state->link))
        return false;
    if (state->wait <= RESPONSES && needed < LIKELY)
        needed = LIKELY;
    if (state->wait == CLOSE && has_failed(&state->link))
        return true;
    if (state->wait == LAST_WORD && !needed && state->is_last_ping) {
        end_case(exchange, state, LIVES);
        return true;
    }
    if (state->wait == LAST_WORD && !needed) {
        state->is_last_ping = true;
        send_ping(exchange, state);
        needed = doubt_at_end(state);
    }
    if (state->wait == LAST_WORD && !needed)
        end_case(exchange, state, IS_SILENT);
    else
        await_silence(exchange, state, needed ? needed : EXPECTED, unread);
    return true;
}

static void await_last_word(cc_exchange *exchange, session *state)
{
    state->wait = LAST_WORD;
    state->is_quiet = state->is_last_ping = false;
    send_ping(exchange, state);
}

static void take_steps(cc_exchange *exchange, session *state)
{
    for (size_t unread = 0; !unread || !keep_waiting(exchange, state, unread);) {
        const script *all = state->script;
        writer out = {0};
        put_replies(&out, &state->link);
        state->seen.streams_before_error = state->link.stream_count;
        state->arrivals = 0;
        state->wait = NOTHING;
        while (state->next_step < all->count && !state->wait) {
            const step *next = &all->steps[state->next_step++];
            state->wait = next->wait;
            if (!next->wait && !put_step(&out, next, &state->link.offered, &state->owes_size)) {
                writer_free(&out);
                host->note(exchange, "reason",
                           host->new_text("the server's limit is too large to reach"));
                host->finish(exchange, CC_UNSUPPORTED);
                return;
            }
        }
        unread = out.size + 1;
        transmit(exchange, state, &out);
        host->restart_clock(exchange);
        if (!state->wait)
            await_last_word(exchange, state);
    }
}

void on_progress(cc_exchange *exchange, session *state)
{
    if (!state->has_ended && !keep_waiting(exchange, state, 0))
        take_steps(exchange, state);
}

void on_silence(cc_exchange *exchange, session *state)
{
    connection *link = &state->link;
    if (state->has_ended) {
        conclude(exchange, state);
        return;
    }
    host->explain(exchange, "the server is quiet, and serves other connections", (cc_bytes){0});
    state->arrivals = 0;
    if (state->is_inside_frame) {
        finish_inconclusive(exchange, "the server stops in the middle of a frame");
    } else if (state->upstream && upstream_withholds(state->upstream)) {
        upstream_release(state->upstream);
        on_progress(exchange, state);
    } else if (state->wait != LAST_WORD) {
        for (stream *open = link->streams; open < link->streams + link->stream_count; open++) {
            open->is_awaited = is_unfinished(open) && !open->reply.status;
            state->seen.answered_early |= !open->is_sent && open->reply.status;
        }
        take_steps(exchange, state);
    } else if (link->own_ping_replies < state->own_pings && link->fatal.rule > BAD_PREFACE &&
               !link->has_goaway) {
        /* It neither ends the connection nor goes on with it. */
        host->finish(exchange, CC_TIMEOUT);
    } else if (link->own_ping_replies < state->own_pings || !state->own_pings) {
        end_case(exchange, state, IS_SILENT);
    } else {
        state->is_quiet = true;
        on_progress(exchange, state);
    }
}

/* The rest of the case is left out. What remains to be seen is whether the server closes. */
static void on_connection_error(cc_exchange *exchange, session *state)
{
    if (state->wait == CLOSE) {
        silence_cancel(exchange, &state->proof);
        host->set_timer(exchange, LINGER_TIMER, LONGEST_LINGER_US);
    } else {
        await_last_word(exchange, state);
    }
}

size_t read_frames(cc_exchange *exchange, session *state, cc_bytes data)
{
    connection *link = &state->link;
    if (!link->server.frames && same_bytes(first_bytes(data, 5), LITERAL("HTTP/"))) {
        if (state->plan->has_preface)
            end_case(exchange, state, IS_CLOSED);
        else
            finish_inconclusive(exchange, "the server answers the preface in HTTP/1");
        return data.size;
    }
    bool had_failed = has_failed(link);
    size_t answers_before = link->answers, used = read_received(link, data);
    if (link->answers > answers_before) {
        state->arrivals = 0;
        host->restart_clock(exchange);
    }
    state->is_inside_frame = !used;
    if (!state->arrivals)
        state->first_arrival_us = host->now();
    state->arrivals += !used || used == data.size;
    if (state->arrivals > USUAL_ARRIVALS &&
        host->now() - state->first_arrival_us > LONGEST_ANSWER_US)
        link->trouble = "the server's frames do not end";
    if (link->trouble) {
        finish_inconclusive(exchange, link->trouble);
        return used;
    }
    writer out = {0};
    if (state->wait != GREETING)
        put_replies(&out, link);
    transmit(exchange, state, &out);
    if (has_failed(link) && !had_failed)
        on_connection_error(exchange, state);
    on_progress(exchange, state);
    return used;
}

void send_opening(cc_exchange *exchange, session *state)
{
    writer out = {0};
    put_opening(&out, state->plan);
    transmit(exchange, state, &out);
    state->wait = GREETING;
    if (state->plan->has_preface)
        take_steps(exchange, state);
}
