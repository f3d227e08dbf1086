/* Our side of the handshake when a client is tested. */
#include "connection.h"
#include "identity.h"

/* What a ClientHello offers. */
typedef struct offer {
    cc_bytes session_id, extensions, shares;
    cc_bytes cipher_suite; /* the first that the driver has */
} offer;

static const suite *first_suite(cc_bytes list)
{
    reader in = read_from(list);
    return suite_with_id(take_number(&in, 2));
}

static bool read_offer(const message *received, offer *offered)
{
    reader in = read_from(received->body);
    take_bytes(&in, 2 + RANDOM_SIZE);
    offered->session_id = take_block(&in, 1).rest;
    reader suites = take_block(&in, 2);
    take_block(&in, 1);
    offered->extensions = take_block(&in, 2).rest;
    reader shares = find_entry(offered->extensions, field_rules[FIELD_KEY_SHARE].extension);
    offered->shares = take_block(&shares, 2).rest;
    do
        offered->cipher_suite = take_bytes(&suites, 2);
    while (!suites.failed && !first_suite(offered->cipher_suite));
    return received->type == CLIENT_HELLO && !in.failed && !suites.failed;
}

/* The keys follow the suite that goes on the wire, where the driver has it. */
static void choose_suite(connection *c, const offer *offered, const field_set *changes)
{
    const suite *usual = first_suite(offered->cipher_suite), *before = c->tls.suite;
    const suite *sent = changes->state[FIELD_CIPHER_SUITES] == FIELD_UNSET
                            ? usual
                            : first_suite(changes->content[FIELD_CIPHER_SUITES]);
    c->tls.suite = sent ? sent : usual;
    if (!sent || (before && before != sent))
        connection_doubt(c, "the keys are a guess, given the case's cipher suite");
}

static bool choose_share(tls *state, const offer *offered, const field_set *changes)
{
    if (changes->state[FIELD_KEY_SHARE] != FIELD_UNSET) {
        reader given = read_from(changes->content[FIELD_KEY_SHARE]);
        put_bytes(&state->share, given.rest);
        state->group = take_number(&given, 2);
        return true;
    }
    for (reader in = read_from(offered->shares); in.rest.size > 0; take_block(&in, 2))
        if (tls_new_share(state, take_number(&in, 2)))
            return true;
    return false;
}

static hello_values values_for(const connection *c, const offer *offered)
{
    return (hello_values){.random = {c->tls.random, RANDOM_SIZE},
                          .key_share = written(&c->tls.share),
                          .session_id = offered->session_id,
                          .cipher_suite = offered->cipher_suite};
}

/* Unchanged, it asks only for a cookie, which suits whatever shares the client has sent. */
static const char *send_retry_request(connection *c, const offer *offered)
{
    choose_suite(c, offered, &c->plan->retry);
    tls_fold_first_hello(&c->tls, c->tls.transcript.size);
    hello_values values = values_for(c, offered);
    values.random = (cc_bytes){retry_request_random, RANDOM_SIZE};
    values.cookie = LITERAL("cornercase");
    return tls_send_hello(c, IN_RETRY_REQUEST, values, &c->plan->retry)
               ? NULL
               : "the HelloRetryRequest is too large";
}

static void send_certificate(connection *c)
{
    writer body = {0};
    put_block(&body, 1, (cc_bytes){0}); /* the request's context */
    length_field length = begin_block(&body, 3);
    put_block(&body, 3, identity_certificate());
    put_block(&body, 2, (cc_bytes){0}); /* the entry's extensions */
    end_block(&body, length);
    tls_send(c, CERTIFICATE, written(&body));

    secret hash = hash_of(c->tls.suite, written(&c->tls.transcript));
    body.size = 0;
    identity_prove(&body, secret_bytes(&hash));
    tls_send(c, CERTIFICATE_VERIFY, written(&body));
    writer_free(&body);
}

static const char *send_flight(connection *c, const offer *offered)
{
    tls *state = &c->tls;
    const field_set *changes = &c->plan->hello;
    choose_suite(c, offered, changes);
    if (!choose_share(state, offered, changes))
        return "the client sent no share of a group that the driver has";
    fill_randomly(state->random, RANDOM_SIZE);
    hello_values values = values_for(c, offered);
    state->stage = TLS_AWAITS_FINISHED;
    if (!tls_send_hello(c, IN_SERVER_HELLO, values, changes))
        return "the ServerHello is too large";
    state->server_hello_sent = true;
    if (!tls_start_handshake_keys(c, find_entry(offered->shares, state->group).rest))
        return "the driver has no key for the case's share";
    if (!tls_send_hello(c, IN_ENCRYPTED_EXTENSIONS, values, changes))
        return "the EncryptedExtensions are too large";
    send_certificate(c);
    tls_send_finished(c, &state->handshake_traffic.server);
    tls_start_application_keys(c);
    return NULL;
}

static const char *on_client_hello(connection *c, const message *received)
{
    offer offered;
    if (!read_offer(received, &offered))
        return "the client's hello is malformed, or has no cipher suite of the driver's";
    tls_take_parameters(c, offered.extensions);
    return c->plan->sends_retry_request && !c->tls.hello_retried ? send_retry_request(c, &offered)
                                                                 : send_flight(c, &offered);
}

const char *tls_server_handle(connection *c, const message *received)
{
    tls *state = &c->tls;
    if (state->stage == TLS_AWAITS_HELLO)
        return on_client_hello(c, received);
    if (received->type != FINISHED)
        return NULL;
    if (!tls_verify_finished(state, &state->handshake_traffic.client, received))
        return "the client's Finished is wrong";
    state->stage = TLS_FINISHED;
    space_abandon(space_for(c, HANDSHAKE));
    put_varint(&c->owed, FRAME_HANDSHAKE_DONE);
    return NULL;
}
