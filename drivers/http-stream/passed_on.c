#include "head.h"
#include "kit/uri.h"
#include "observation.h"
#include "upstream.h"

#include <stdlib.h>

/* A follow-on case lists every reading that it allows, so long ones get fewer. */
enum { MOST_FOR_ANY_CHOICE = 3, MOST_EXPECTED = 16, MOST_FOLLOW_ONS = 16 };
/* The stream is searched for every field of every request. */
enum { MOST_SEARCHED = 64 << 10 };

uint64_t digest_of(const message *request)
{
    return digest_with(digest_with(digest_with(EMPTY_DIGEST, request->method), request->target),
                       shown_body(request));
}

static size_t times_in_stream(cc_bytes stream, uint64_t digest)
{
    size_t times = 0;
    reader in = read_from(stream);
    message next;
    while (take_request(&in, (line_rules){0}, &next), next.extent == WHOLE)
        times += digest_of(&next) == digest;
    return times;
}

bool is_retry(const upstream *self, const passed *request)
{
    size_t times = 0;
    for (size_t i = 0; i < self->count; i++)
        times += self->requests[i].digest == request->digest;
    return times > 1 && times > times_in_stream(self->plan->stream, request->digest);
}

/* Only the fields that came from the client: a proxy's own hold ports and serial numbers. */
static void put_client_fields(writer *out, cc_bytes section, cc_bytes stream)
{
    trait_set met = 0;
    field next;
    for (reader in = read_from(section); take_field(&in, LF_ENDS_LINE, &met, &next);) {
        bool is_host = same_but_for_case(next.name, LITERAL("host"));
        if (contains_but_for_case(stream, is_host ? next.value : next.name)) {
            put_block(out, FIELD_WIDTH, next.name);
            put_block(out, FIELD_WIDTH, next.value);
        }
    }
    /* A line whose name is empty or no token can only be the client's. */
    for (reader in = read_from(section); met & TRAIT(BAD_FIELD_NAME) && !in.failed;) {
        cc_bytes line = take_line(&in), name = first_bytes(line, span_until(line, ":"));
        if (name.size < line.size && !is_token(name)) {
            put_block(out, FIELD_WIDTH, name);
            put_block(out, FIELD_WIDTH, without_spaces(rest_from(line, name.size + 1)));
        }
    }
}

static bool length_covers(cc_bytes section, cc_bytes rest)
{
    reader in = read_from(section);
    head fields = take_head(&in, LF_ENDS_LINE);
    return fields.lengths == 1 && take_digits(&fields.length, 10) == rest.size;
}

/* A malformed request is all that the proxy sent, so its framing is the one that ends there. */
static void list_request(const upstream *self, const passed *sent, listed *out)
{
    cc_bytes bytes = written(&self->peers[sent->peer].bytes);
    bytes = rest_from(sent->end ? first_bytes(bytes, sent->end) : bytes, sent->at);
    reader in = read_from(bytes);
    message *request = &out->request;
    take_request(&in, (line_rules){0}, request);
    cc_bytes section = request->fields;
    out->shows_body = !sent->is_malformed;
    if (sent->is_malformed && section.size) {
        cc_bytes rest = rest_from(bytes, (size_t)(section.data - bytes.data) + section.size);
        bool fits = request->extent == WHOLE && !in.rest.size;
        out->shows_body =
            fits != (request->traits & TRAIT(LENGTH_AND_CODING) && length_covers(section, rest));
        if (!fits) {
            request->body_size = 0;
            add_content(request, rest);
        }
    }
    out->shows_body &= !(request->traits & (TRAIT(OTHER_CODING) | TRAIT(CHUNKED_TWICE)));
    put_client_fields(&out->fields, section, first_bytes(self->plan->stream, MOST_SEARCHED));
    out->taken = deed_of_taking(&out->request);
    out->taken.has_fields = true;
    out->taken.fields = written(&out->fields);
}

static const char *mark_delivered(upstream *self, const answers *got)
{
    for (size_t i = 0; i < got->count; i++) {
        uint64_t number = got->items[i].number;
        if (number && number - self->first_number >= self->count)
            return "the proxy gave the client the reply to another case's request";
        if (number)
            self->requests[number - self->first_number].is_delivered = true;
    }
    return NULL;
}

static const char *leave_out_strays(upstream *self)
{
    cc_bytes stream = self->plan->stream;
    for (size_t i = 0; i < self->count; i++) {
        passed *sent = &self->requests[i];
        if (sent->is_delivered || sent->is_left_out)
            continue;
        bool scripted = self->plan->script_count;
        if (!scripted && is_retry(self, sent))
            return "the proxy passed a request on twice, as a retry does";
        bool accounted = sent->is_malformed || scripted
                             ? contains(stream, path_and_query(self->listed[i].request.target))
                             : times_in_stream(stream, sent->digest) > 0;
        /* One that follows another on its connection may have been hidden in that. */
        peer *from = &self->peers[sent->peer];
        from->is_stray = sent->at == 0 ? !accounted : from->is_stray && !accounted;
        sent->is_left_out = from->is_stray;
    }
    return NULL;
}

/* Adds the requests before `end` that are not yet among the deeds. */
static void add_taken(upstream *self, conduct *seen, size_t *next, size_t end)
{
    for (; *next < end; ++*next)
        if (!self->requests[*next].is_left_out)
            self->deeds[seen->count++] = self->listed[*next].taken;
}

static void merge_deeds(upstream *self, const answers *got, conduct *seen)
{
    self->deeds = with_room(NULL, 0, (self->count + got->count + 1) * sizeof(deed));
    seen->deeds = self->deeds;
    seen->count = 0;
    seen->by_proxy = true;
    size_t next = 0;
    for (size_t i = 0; i < got->count; i++) {
        const answer *given = &got->items[i];
        size_t before = seen->count,
               end = given->number ? given->number - self->first_number + 1 : next;
        while (!given->number && end < self->count && !self->requests[end].is_delivered)
            end++;
        add_taken(self, seen, &next, end);
        if (given->number && seen->count > before)
            self->deeds[seen->count - 1].says_close = given->says_close;
        /* An error in place of a reply is no deed of its own, unless it is how the case ends. */
        if (!given->number && (seen->count == before || i + 1 == got->count))
            self->deeds[seen->count++] =
                (deed){.status = given->status, .says_close = given->says_close};
    }
    add_taken(self, seen, &next, self->count);
}

static bool never_connected(const upstream *self, const answers *got)
{
    for (size_t i = 0; i < self->peer_count; i++)
        if (self->peers[i].bytes.size)
            return false;
    return got->count && got->items[0].status >= 502 && got->items[0].status <= 504 &&
           !(self->plan->traits & ~VALID_TRAITS);
}

const char *upstream_account(upstream *self, const answers *got, conduct *seen)
{
    if (never_connected(self, got))
        return "the proxy reported a failed upstream, but had passed nothing on to it";
    self->listed = with_room(NULL, 0, (self->count + 1) * sizeof(listed));
    for (size_t i = 0; i < self->count; i++) {
        self->listed[i].fields = (writer){0};
        list_request(self, &self->requests[i], &self->listed[i]);
    }
    if (self->relays)
        return relay_account(self, seen);
    const char *trouble = mark_delivered(self, got);
    if (trouble || (trouble = leave_out_strays(self)))
        return trouble;
    merge_deeds(self, got, seen);
    return NULL;
}

void free_account(upstream *self)
{
    for (size_t i = 0; self->listed && i < self->count; i++)
        writer_free(&self->listed[i].fields);
    free(self->listed);
    free(self->deeds);
}

static cc_value *expected_request(const listed *read)
{
    cc_value *request = host->new_object();
    if (!(read->request.traits & TRAIT(BAD_METHOD)))
        host->set(request, "method", host->new_bytes(read->taken.method));
    if (is_plain_target(read->taken.target))
        host->set(request, "target", host->new_bytes(read->taken.target));
    if (read->shows_body)
        host->set(request, "body", host->new_bytes(read->taken.body));
    return request;
}

/* `chosen` has a bit for each of the connection's requests. */
static cc_value *reading_of(const upstream *self, const size_t *indices, unsigned chosen,
                            const char *end)
{
    cc_value *reading = host->new_object(), *requests = host->new_array();
    for (; chosen; chosen >>= 1, indices++)
        if (chosen & 1)
            host->append(requests, expected_request(&self->listed[*indices]));
    host->set(reading, "requests", requests);
    if (end)
        host->set(reading, "end", host->new_text(end));
    return reading;
}

/* An origin may refuse any of the proxy's requests, or answer it itself. It may not find another,
 * nor wait for more of a malformed one that the proxy takes for ended. */
static cc_value *proxy_readings(const upstream *self, const size_t *indices, size_t count)
{
    cc_value *readings = host->new_array();
    bool ends_malformed = count && self->requests[indices[count - 1]].is_malformed;
    for (unsigned chosen = 0;
         chosen<1U << count; chosen = count> MOST_FOR_ANY_CHOICE ? 2 * chosen + 1 : chosen + 1) {
        bool must_end = ends_malformed && !(chosen >> (count - 1));
        host->append(readings, reading_of(self, indices, chosen, must_end ? "refused" : NULL));
        if (must_end)
            host->append(readings, reading_of(self, indices, chosen, "closed"));
    }
    return readings;
}

static cc_value *follow_on(const upstream *self, size_t peer_index, bool is_cut_short)
{
    verdict own = {0};
    size_t indices[MOST_EXPECTED], count = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (self->requests[i].peer != peer_index)
            continue;
        judge_passed_on(&own, "request", self->listed[i].request.traits);
        if (count++ < MOST_EXPECTED)
            indices[count - 1] = i;
    }
    cc_value *next = host->new_object();
    host->set(next, "stream", host->new_bytes(written(&self->peers[peer_index].bytes)));
    host->set(next, "description", host->new_text("A proxy has passed these bytes on."));
    if (own.count)
        host->set(next, "fault", host->new_text(own.faults[own.count - 1].does));
    /* What a proxy makes of a request that it has not finished passing on cannot be told. */
    if (count <= MOST_EXPECTED && !is_cut_short)
        host->set(next, "expect", proxy_readings(self, indices, count));
    return next;
}

static void judge_relayed(const upstream *self, verdict *found)
{
    reader in = read_from(written(&self->relayed));
    message next = {.extent = WHOLE};
    for (size_t answered = 0; next.extent == WHOLE;) {
        take_response(&in, number_in(self->plan->heads, answered, 1), &next);
        answered += !same_bytes(first_bytes(next.target, 1), LITERAL("1"));
        judge_passed_on(found, "response", next.traits);
    }
}

void upstream_report(upstream *self, verdict *found)
{
    if (self->relays) {
        host->note(self->exchange, "misread", host->new_boolean(self->is_misread));
        return;
    }
    for (size_t i = 0; i < self->count; i++)
        if (!self->requests[i].is_left_out)
            judge_passed_on(found, "request", self->listed[i].request.traits);
    judge_relayed(self, found);
    cc_value *cases = host->new_array();
    for (size_t i = 0; i < self->peer_count; i++) {
        const peer *from = &self->peers[i];
        reader in = read_from(rest_from(written(&from->bytes), from->read));
        message rest;
        take_request(&in, (line_rules){0}, &rest);
        bool is_cut_short = rest.extent == INCOMPLETE;
        if (from->is_stray || !from->bytes.size ||
            (is_cut_short && !from->read && !contains(self->plan->stream, rest.target)))
            continue;
        if (is_cut_short)
            judge_passed_on(found, "request", rest.traits);
        if (host->length(cases) < MOST_FOLLOW_ONS)
            host->append(cases, follow_on(self, i, is_cut_short));
    }
    if (host->length(cases))
        host->note(self->exchange, "follow_ons", cases);
    else
        host->release(cases);
}
