#include "upstream.h"

#include "silence.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A case's replies are numbered from the time at which it began. */
enum { NUMBERS_A_MICROSECOND = 1 << 16, TURN_US = 2000 };

bool upstream_take_turn(cc_exchange *exchange, const plan *what, upstream **out)
{
    cc_serving turn = host->serve(exchange, "upstream", FIRST_PEER, PEER_CHANNELS);
    if (turn == CC_TAKEN) {
        host->restart_clock(exchange);
        host->set_timer(exchange, TURN_TIMER, TURN_US);
    } else if (turn == CC_SERVING) {
        *out = with_room(NULL, 0, sizeof **out);
        **out = (upstream){exchange, what, .first_number = host->now() * NUMBERS_A_MICROSECOND};
    } else if (what->script_count) {
        host->note(exchange, "reason", host->new_text("the case is for proxies only"));
        host->finish(exchange, CC_UNSUPPORTED);
    }
    return turn == CC_SERVING || (turn == CC_NO_ROLE && !what->script_count);
}

static peer *peer_on(upstream *self, int channel)
{
    for (size_t i = self->peer_count; i-- > 0;)
        if (self->peers[i].channel == channel)
            return &self->peers[i];
    return NULL;
}

static void hang_up(upstream *self, peer *from)
{
    host->half_close(self->exchange, from->channel);
    from->is_spent = true;
}

static void reply(upstream *self, peer *to, const char *status, const char *fields, size_t size,
                  bool closes)
{
    static const uint8_t content[CONTENT_SIZE];
    char text[256];
    snprintf(text, sizeof text,
             "HTTP/1.1 %s\r\n%s\r\nCache-Control: no-store\r\nContent-Length: %zu\r\n%s\r\n",
             status, fields, size, closes ? "Connection: close\r\n" : "");
    host->send(self->exchange, to->channel, text_bytes(text));
    if (size)
        host->send(self->exchange, to->channel, (cc_bytes){content, size});
    if (closes)
        hang_up(self, to);
}

static void reply_by_script(upstream *self, peer *to, size_t index, bool closes)
{
    const plan *what = self->plan;
    host->send(self->exchange, to->channel, what->script[index]);
    to->is_spent = true;
    if (closes || (what->upstream_closes && index + 1 == what->script_count))
        hang_up(self, to);
}

static void reply_to(upstream *self, peer *to, const message *request, bool closes)
{
    size_t index = to->last_passed;
    if (self->relays)
        return;
    if (self->plan->script_count) {
        passed *sent = &self->requests[index];
        sent->is_left_out = is_retry(self, sent);
        self->scripted += !sent->is_left_out || !self->scripted;
        if (self->scripted <= self->plan->script_count) {
            reply_by_script(self, to, self->scripted - 1, sent->is_malformed);
            return;
        }
    }
    char number[64];
    snprintf(number, sizeof number, REPLY_NUMBER ": %" PRIu64, self->first_number + index);
    bool has_content = self->plan->serves_content && has_method(request, "GET") &&
                       same_bytes(request->target, LITERAL("/content"));
    reply(self, to, has_method(request, "CONNECT") ? "501 Not Implemented" : "200 OK", number,
          has_content ? CONTENT_SIZE : 0, closes);
}

/* Answers a request of the driver's own, and takes it out of the connection's bytes. */
static void reply_to_own(upstream *self, peer *to, size_t at, size_t size, bool closes)
{
    reply(self, to, "200 OK", OWN_ECHO, 0, closes);
    writer *bytes = &to->bytes;
    memmove(bytes->data + at, bytes->data + at + size, bytes->size - at - size);
    bytes->size -= size;
}

static void add_request(upstream *self, peer *from, const message *request, bool is_malformed)
{
    self->requests = with_room(self->requests, self->count, sizeof(passed));
    from->last_passed = self->count;
    self->requests[self->count++] = (passed){.peer = (size_t)(from - self->peers),
                                             .at = from->read,
                                             .digest = digest_of(request),
                                             .is_malformed = is_malformed};
}

/* The proxy has sent a request of the driver's own where the upstream awaits more of the case's. */
static bool cut_at_own(upstream *self, peer *from, cc_bytes pending)
{
    cc_bytes mark = LITERAL("GET " OWN_PATH);
    const uint8_t *own = memmem(pending.data, pending.size, mark.data, mark.size);
    if (!own || own == pending.data)
        return false;
    size_t at = (size_t)(own - from->bytes.data);
    reply_to_own(self, from, at, from->bytes.size - at, true);
    from->is_deaf = true;
    return true;
}

/* Where a malformed request ends is the proxy's secret. It shows by sending no more, so the reply
 * waits for that; and a second reply to the same bytes would only confuse it. */
static bool is_doubtful(const message *request)
{
    return request->extent != WHOLE || framing_traits(malformed_traits(request->traits));
}

/* Returns whether another request may follow. */
static bool read_request(upstream *self, peer *from)
{
    cc_bytes pending = rest_from(written(&from->bytes), from->read);
    reader in = read_from(pending);
    message request;
    take_request(&in, (line_rules){0}, &request);
    size_t size = is_doubtful(&request) ? pending.size : pending.size - in.rest.size;
    if (request.extent == NO_MESSAGE)
        return false;
    if (contains(request.target, LITERAL(OWN_PATH))) {
        if (request.extent != INCOMPLETE)
            reply_to_own(self, from, from->read, size, request.traits & CLOSING_TRAITS);
        return request.extent != INCOMPLETE;
    }
    if (cut_at_own(self, from, first_bytes(pending, size)) || from->withholds)
        return false;
    if (request.extent == INCOMPLETE) {
        if (request.fields.size && request.traits & TRAIT(EXPECTATION) && !from->invited &&
            !self->relays)
            host->send(self->exchange, from->channel, LITERAL("HTTP/1.1 100 Continue\r\n\r\n"));
        from->invited = request.fields.size;
        return false;
    }
    from->withholds = is_doubtful(&request);
    add_request(self, from, &request, from->withholds);
    if (from->withholds)
        return false;
    from->read += size;
    from->invited = false;
    reply_to(self, from, &request, request.traits & CLOSING_TRAITS);
    return true;
}

static bool read_peer(upstream *self, int channel, cc_bytes data)
{
    peer *from = peer_on(self, channel);
    if (!from) {
        self->peers = with_room(self->peers, self->peer_count, sizeof *from);
        from = &self->peers[self->peer_count++];
        *from = (peer){.channel = channel};
        self->relays = relay_open(self, from);
    }
    if (from->is_deaf)
        return false;
    size_t before = from->bytes.size;
    put_bytes(&from->bytes, data);
    while (self->count < 2 * MAX_REQUESTS && read_request(self, from))
        continue;
    if (contains(rest_from(written(&from->bytes), from->read), LITERAL(OWN_PATH)))
        return false;
    relay_on(self, from);
    return from->bytes.size > before;
}

bool upstream_hear(upstream *self, int channel, cc_bytes data)
{
    if (channel >= FIRST_PEER + PEER_CHANNELS) {
        relay_read(self, channel, data);
        return true;
    }
    if (data.size)
        return read_peer(self, channel, data);
    peer *from = peer_on(self, channel);
    if (from) {
        from->channel = 0;
        from->withholds = false;
    }
    return false;
}

void upstream_note_relayed(upstream *self, cc_bytes data)
{
    if (self->plan->script_count)
        put_bytes(&self->relayed, data);
}

bool upstream_withholds(const upstream *self)
{
    for (size_t i = 0; i < self->peer_count; i++)
        if (self->peers[i].withholds || self->peers[i].has_news)
            return true;
    return false;
}

void upstream_release(upstream *self)
{
    for (size_t i = 0; i < self->peer_count; i++) {
        peer *to = &self->peers[i];
        if (to->has_news)
            relay_back(self, to);
        if (!to->withholds)
            continue;
        to->withholds = false;
        if (self->relays) {
            to->read = self->requests[to->last_passed].end = to->bytes.size;
            continue;
        }
        reader in = read_from(rest_from(written(&to->bytes), to->read));
        message request;
        take_request(&in, (line_rules){0}, &request);
        reply_to(self, to, &request, true);
        to->is_deaf = true;
    }
}

void upstream_clear(upstream *self)
{
    for (size_t i = 0; i < self->peer_count; i++) {
        peer *done = &self->peers[i];
        if (done->channel && (done->is_spent || done->read < done->bytes.size))
            host->close(self->exchange, done->channel);
        if (done->onward)
            host->close(self->exchange, done->onward);
        writer_free(&done->bytes);
        writer_free(&done->origin_bytes);
        answers_free(&done->echoes);
    }
    free_account(self);
    free(self->peers);
    free(self->requests);
    writer_free(&self->relayed);
    *self =
        (upstream){self->exchange, self->plan, .first_number = self->first_number + self->count};
}

void upstream_free(upstream *self)
{
    if (self)
        upstream_clear(self);
    free(self);
}
