#include "tls.h"

#include "connection.h"
#include "share.h"

#include <stdio.h>
#include <string.h>

enum { HEADER_SIZE = 4, RANDOM_OFFSET = 2 };

static bool has_random(cc_bytes body)
{
    return body.size >= RANDOM_OFFSET + RANDOM_SIZE;
}

static const char *message_name(unsigned type, cc_bytes body)
{
    static const char *const names[] = {[CLIENT_HELLO] = "ClientHello",
                                        [SERVER_HELLO] = "ServerHello",
                                        [ENCRYPTED_EXTENSIONS] = "EncryptedExtensions",
                                        [CERTIFICATE] = "Certificate",
                                        [CERTIFICATE_REQUEST] = "CertificateRequest",
                                        [CERTIFICATE_VERIFY] = "CertificateVerify",
                                        [FINISHED] = "Finished"};
    if (type == SERVER_HELLO && has_random(body) &&
        memcmp(body.data + RANDOM_OFFSET, retry_request_random, RANDOM_SIZE) == 0)
        return "HelloRetryRequest";
    return type < COUNT(names) && names[type] ? names[type] : "handshake message";
}

/* Returns the message with its header, which is good until the transcript grows. */
static cc_bytes enter(connection *c, const char *verb, unsigned type, cc_bytes body)
{
    writer *transcript = &c->tls.transcript;
    size_t start = transcript->size;
    put_number(transcript, 1, type);
    put_block(transcript, 3, body);
    cc_bytes whole = {transcript->data + start, transcript->size - start};
    if (type == CLIENT_HELLO && has_random(body))
        memcpy(c->tls.client_random, body.data + RANDOM_OFFSET, RANDOM_SIZE);
    if (c->number == 0 && host->recording(c->exchange)) {
        char title[64];
        snprintf(title, sizeof title, "%s %s", verb, message_name(type, body));
        host->explain(c->exchange, title, whole);
    }
    return whole;
}

static const char *handle(connection *c, packet_type carrier, unsigned type, cc_bytes body)
{
    tls *state = &c->tls;
    if (carrier == ONE_RTT) {
        if (type == NEW_SESSION_TICKET)
            ticket_take(&state->issued, body, state->suite, &state->handshake,
                        written(&state->transcript));
        return NULL;
    }
    message received = {type, body, state->transcript.size};
    enter(c, "received", type, body);
    state->misplaced_hello |= type == CLIENT_HELLO && state->server_hello_sent &&
                              c->plan->hello.state[FIELD_KEY_SHARE] == FIELD_UNSET &&
                              c->plan->hello.state[FIELD_EXTENSIONS] == FIELD_UNSET;
    if ((carrier == INITIAL) != (state->stage == TLS_AWAITS_HELLO) || state->stage == TLS_FINISHED)
        return "a handshake message came out of turn";
    return c->plan->tests_client ? tls_server_handle(c, &received)
                                 : tls_client_handle(c, &received);
}

void tls_receive(connection *c, packet_type carrier, cc_bytes data)
{
    tls *state = &c->tls;
    if (data.size == 0 || state->stage == TLS_STUCK ||
        (carrier == ONE_RTT && !c->plan->wants_ticket))
        return;
    c->progress++;
    writer *inbox = &state->inbox[carrier];
    put_bytes(inbox, data);
    const char *problem = NULL;
    if (inbox->size + state->transcript.size >= MAX_HANDSHAKE_SIZE)
        problem = "the handshake is larger than 1 MiB";
    size_t used = 0;
    for (reader in = read_from(written(inbox)); !problem;) {
        unsigned type = take_number(&in, 1);
        reader body = take_block(&in, 3);
        if (body.failed)
            break;
        used += HEADER_SIZE + body.rest.size;
        problem = handle(c, carrier, type, body.rest);
    }
    if (used > 0)
        memmove(inbox->data, inbox->data + used, inbox->size -= used);
    if (problem) {
        state->stage = TLS_STUCK;
        connection_doubt(c, problem);
    }
}

void tls_free(tls *state)
{
    EVP_PKEY_free(state->key);
    writer_free(&state->share);
    for (size_t i = 0; i < PACKET_TYPES; i++)
        writer_free(&state->inbox[i]);
    ticket_free(&state->issued);
    writer_free(&state->transcript);
}

void tls_send(connection *c, message_type type, cc_bytes body)
{
    packet_type carrier = type == CLIENT_HELLO || type == SERVER_HELLO ? INITIAL : HANDSHAKE;
    put_bytes(&space_for(c, carrier)->crypto_out, enter(c, "sent", type, body));
}

bool tls_send_hello(connection *c, message_kind kind, hello_values values, const field_set *changes)
{
    values.source_id = id_bytes(&c->source);
    values.original_id = id_bytes(&c->original);
    writer body = {0};
    hello_write(&body, kind, &values, changes);
    message_type type = kind == IN_CLIENT_HELLO           ? CLIENT_HELLO
                        : kind == IN_ENCRYPTED_EXTENSIONS ? ENCRYPTED_EXTENSIONS
                                                          : SERVER_HELLO;
    if (c->tls.resumed)
        ticket_bind(c->tls.resumed, &body);
    bool sent = !body.overflowed;
    if (sent)
        tls_send(c, type, written(&body));
    writer_free(&body);
    return sent;
}

void tls_send_finished(connection *c, const secret *traffic)
{
    secret proof = finished_proof(c->tls.suite, traffic, written(&c->tls.transcript));
    tls_send(c, FINISHED, secret_bytes(&proof));
}

bool tls_verify_finished(const tls *state, const secret *traffic, const message *received)
{
    cc_bytes before = {state->transcript.data, received->transcript_before};
    secret proof = finished_proof(state->suite, traffic, before);
    return same_bytes(received->body, secret_bytes(&proof));
}

bool tls_new_share(tls *state, unsigned group)
{
    EVP_PKEY *key = share_generate(group);
    if (!key)
        return false;
    EVP_PKEY_free(state->key);
    state->key = key;
    state->group = group;
    state->share.size = 0;
    share_write(&state->share, group, key);
    return true;
}

void tls_fold_first_hello(tls *state, size_t hello_size)
{
    reader rest = read_from(written(&state->transcript));
    secret hash = hash_of(state->suite, take_bytes(&rest, hello_size));
    writer folded = {0};
    put_number(&folded, 1, MESSAGE_HASH);
    put_block(&folded, 3, secret_bytes(&hash));
    put_bytes(&folded, rest.rest);
    writer_free(&state->transcript);
    state->transcript = folded;
    state->hello_retried = true;
}

void tls_take_parameters(connection *c, cc_bytes extensions)
{
    cc_bytes encoded = find_entry(extensions, field_rules[FIELD_PARAMETERS].extension).rest;
    c->streams.offered = parameters_read(encoded);
}

/* A line in the SSLKEYLOGFILE format. */
static void log_secret(connection *c, cc_bytes label, const secret *traffic)
{
    if (!host->recording(c->exchange))
        return;
    writer line = {0};
    put_bytes(&line, label);
    put_bytes(&line, LITERAL(" "));
    put_hex(&line, (cc_bytes){c->tls.client_random, RANDOM_SIZE});
    put_bytes(&line, LITERAL(" "));
    put_hex(&line, secret_bytes(traffic));
    put_bytes(&line, LITERAL("\n"));
    host->attach(c->exchange, "keys.log", written(&line));
    writer_free(&line);
}

static bool agree(const tls *state, cc_bytes theirs, writer *shared)
{
    reader ours = find_entry(written(&state->share), state->group);
    if (ours.failed)
        return false;
    return state->key ? share_agree(state->key, theirs, shared)
                      : share_agree_without_key(state->group, ours.rest, theirs, shared);
}

bool tls_start_handshake_keys(connection *c, cc_bytes their_share)
{
    tls *state = &c->tls;
    writer shared = {0};
    if (!agree(state, their_share, &shared))
        return false;
    state->handshake = handshake_secret(state->suite, state->resumed ? &state->resumed->key : NULL,
                                        written(&shared));
    writer_free(&shared);
    secret_pair *traffic = &state->handshake_traffic;
    *traffic = handshake_traffic(state->suite, &state->handshake, written(&state->transcript));
    log_secret(c, LITERAL("CLIENT_HANDSHAKE_TRAFFIC_SECRET"), &traffic->client);
    log_secret(c, LITERAL("SERVER_HANDSHAKE_TRAFFIC_SECRET"), &traffic->server);
    connection_set_keys(c, HANDSHAKE, state->suite, traffic);
    return true;
}

void tls_start_early_keys(connection *c)
{
    const ticket *resumed = c->tls.resumed;
    secret traffic = early_traffic(resumed->suite, &resumed->key, written(&c->tls.transcript));
    log_secret(c, LITERAL("CLIENT_EARLY_TRAFFIC_SECRET"), &traffic);
    keys_set(&c->keys_out[ZERO_RTT], resumed->suite, &traffic);
}

void tls_start_application_keys(connection *c)
{
    const tls *state = &c->tls;
    secret_pair traffic =
        application_traffic(state->suite, &state->handshake, written(&state->transcript));
    log_secret(c, LITERAL("CLIENT_TRAFFIC_SECRET_0"), &traffic.client);
    log_secret(c, LITERAL("SERVER_TRAFFIC_SECRET_0"), &traffic.server);
    connection_set_keys(c, ONE_RTT, state->suite, &traffic);
}
