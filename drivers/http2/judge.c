/* A server may end a connection at any time, may raise a stream error to a connection error, and
 * may always use a generic code (RFC 9113 5.4). So the oracle blames no refusal: only carrying on
 * where an error is due, misreading a request, and the server's own frames. */
#include "judge.h"

#define TAKES_INVALID "takes invalid"
#define BAD_REPLY "bad reply"

static bool is_served(const stream *sent)
{
    return sent->reply.status / 100 == 2;
}

static bool was_refused(const connection *link, uint32_t id)
{
    const stream *sent = stream_of(link, id);
    for (size_t i = 0; i < link->reset_count; i++)
        if (link->resets[i].stream == id)
            return true;
    return sent && (sent->is_refused || sent->reply.status >= 400);
}

static void judge_server_frames(cc_exchange *exchange, const connection *link)
{
    for (const breach *next = link->faults; next < link->faults + link->fault_count; next++)
        accuse(exchange,
               (int)next->rule >= FIRST_OF_SERVERS     ? ""
               : (int)next->rule >= FIRST_MALFORMATION ? "send a response with"
                                                       : "send",
               *next, BAD_REPLY);
    for (size_t i = 0; link->has_goaway && i < link->stream_count; i++) {
        const stream *sent = &link->streams[i];
        if (sent->id > link->last_stream && is_served(sent)) {
            accuse(exchange, "", (breach){.rule = DENIES_PROCESSING}, BAD_REPLY);
            return;
        }
    }
}

static void judge_duties(cc_exchange *exchange, const outcome *seen)
{
    const connection *link = seen->link;
    bool lives = seen->fate == LIVES;
    if (link->has_goaway || link->sent_goaway || link->minor.rule || seen->fate == IS_CLOSED ||
        !seen->was_pinged)
        return;
    /* A reply with the wrong payload is a fault already. */
    if (link->pings.size && !link->fault_count)
        accuse(exchange, "", (breach){.rule = PING_UNANSWERED}, "hang");
    if (lives && owes_ack(link))
        accuse(exchange, "", (breach){.rule = SETTINGS_UNANSWERED}, BAD_REPLY);
}

/* In these two: a server may drop a frame on a stream that it has closed (RFC 9113 5.1). */
static void judge_connection_error(cc_exchange *exchange, const connection *link)
{
    const stream *sent = stream_of(link, link->fatal.stream);
    if (link->fatal.rule == LONG_PADDING && link->fatal.type == DATA &&
        !(sent && is_unfinished(sent)))
        return;
    if (link->fatal.rule == LOWER_STREAM && link->answered_fatal)
        accuse(exchange, "", (breach){.rule = LOWER_STREAM_SERVED}, TAKES_INVALID);
    else if (was_refused(link, link->fatal.stream))
        accuse(exchange, "end only the stream, not the connection, over", link->fatal,
               "wrong code");
    else
        accuse(exchange, "carry on after", link->fatal, TAKES_INVALID);
}

static void judge_stream_error(cc_exchange *exchange, const connection *link)
{
    uint32_t id = link->minor.stream;
    const stream *sent = stream_of(link, id);
    if (link->minor.rule && !was_refused(link, id) &&
        (sent ? is_unfinished(sent) : is_idle(link, id)))
        accuse(exchange, "report no error for", link->minor, TAKES_INVALID);
}

static void judge_malformed(cc_exchange *exchange, const outcome *seen)
{
    const connection *link = seen->link;
    const char *words =
        seen->by_proxy ? "forward a request that came with" : "serve a request with";
    bool all_are_malformed = link->stream_count;
    for (const stream *sent = link->streams; sent < link->streams + link->stream_count; sent++) {
        all_are_malformed &= sent->flaw_is_in_head;
        if (seen->fate == LIVES && !has_failed(link) && sent->flaw_is_provable && is_served(sent) &&
            sent->reply.is_whole && !sent->is_cancelled && !was_refused(link, sent->id)) {
            accuse(exchange, words, (breach){.rule = sent->flaw}, TAKES_INVALID);
            return;
        }
    }
    if (seen->by_proxy && all_are_malformed && seen->arrived.count)
        accuse(exchange, words, (breach){.rule = link->streams[0].flaw}, TAKES_INVALID);
}

static rule misreading_of(const deed *taken, const stream *sent)
{
    cc_bytes method = written(&sent->method), path = written(&sent->path);
    bool is_post = same_bytes(method, LITERAL("POST"));
    if (!is_post && !same_bytes(method, LITERAL("GET")))
        return NO_RULE;
    if (!same_bytes(taken->method, method) ||
        (is_plain_target(path) && !contains(taken->target, path)))
        return OTHER_REQUEST;
    rule other = sent->has_bad_length && !taken->body_size ? CONTENT_BY_BAD_LENGTH : OTHER_CONTENT;
    return is_post && sent->is_sent && !sent->is_cancelled &&
                   (taken->body_size != sent->body_size ||
                    !same_bytes(taken->body, written(&sent->body)))
               ? other
               : NO_RULE;
}

static void judge_readings(cc_exchange *exchange, const outcome *seen)
{
    for (size_t i = 0; i < seen->arrived.count && !seen->link->minor.rule; i++) {
        const arrival *next = &seen->arrived.items[i];
        rule broken =
            next->from && !next->from->flaw ? misreading_of(&next->taken, next->from) : NO_RULE;
        if (broken) {
            accuse(exchange, "", (breach){.rule = broken}, "misread");
            return;
        }
    }
}

void judge_outcome(cc_exchange *exchange, const outcome *seen)
{
    const connection *link = seen->link;
    judge_server_frames(exchange, link);
    bool carries_on = seen->fate == LIVES && !link->has_goaway;
    if (link->fatal.rule && carries_on)
        judge_connection_error(exchange, link);
    if (link->fatal.rule || link->is_lost)
        return;
    if (carries_on)
        judge_stream_error(exchange, link);
    judge_duties(exchange, seen);
    judge_malformed(exchange, seen);
    judge_readings(exchange, seen);
}
