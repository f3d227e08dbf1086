/* Our side of the handshake when a server is tested. The certificate goes unchecked. */
#include "connection.h"
#include "share.h"

static reader extension_of(cc_bytes extensions, field_id id)
{
    return find_entry(extensions, (unsigned)field_rules[id].extension);
}

/* Where the case supplies the shares, as a field or as a raw extension, they become ours. */
static void adopt_shares(tls *state, const field_set *changes)
{
    if (changes->state[FIELD_KEY_SHARE] == FIELD_UNSET)
        return;
    reader raw = extension_of(changes->content[FIELD_OTHER_EXTENSIONS], FIELD_KEY_SHARE);
    take_bytes(&raw, 2);
    EVP_PKEY_free(state->key);
    state->key = NULL;
    state->share.size = 0;
    put_bytes(&state->share, changes->content[FIELD_KEY_SHARE]);
    put_bytes(&state->share, raw.rest);
}

static bool send_hello(connection *c, const field_set *changes, cc_bytes cookie)
{
    adopt_shares(&c->tls, changes);
    hello_values values = {.random = {c->tls.random, RANDOM_SIZE},
                           .key_share = written(&c->tls.share),
                           .cookie = cookie};
    return tls_send_hello(c, IN_CLIENT_HELLO, values, changes);
}

bool tls_client_start(connection *c)
{
    tls *state = &c->tls;
    fill_randomly(state->random, RANDOM_SIZE);
    field_set changes = c->plan->hello;
    writer others = {0};
    if (state->resumed) {
        put_bytes(&others, changes.content[FIELD_OTHER_EXTENSIONS]);
        ticket_offer(state->resumed, &others);
        field_give(&changes, FIELD_OTHER_EXTENSIONS, written(&others));
    }
    bool sent = tls_new_share(state, X25519) && send_hello(c, &changes, (cc_bytes){0});
    writer_free(&others);
    if (state->resumed)
        tls_start_early_keys(c);
    return sent;
}

/* Undoes the case's change to a field, also where it is among the raw extensions. */
static void restore(field_set *changes, field_id id, writer *others)
{
    changes->state[id] = FIELD_UNSET;
    changes->content[id] = (cc_bytes){0};
    writer kept = {0};
    for (reader in = read_from(written(others)); in.rest.size > 0;) {
        unsigned type = take_number(&in, 2);
        cc_bytes content = take_block(&in, 2).rest;
        if (type == (unsigned)field_rules[id].extension)
            continue;
        put_number(&kept, 2, type);
        put_block(&kept, 2, content);
    }
    writer_free(others);
    *others = kept;
}

/* The second hello keeps the case's changes, other than those that the request overrules. */
static const char *on_retry_request(connection *c, const message *received, cc_bytes extensions)
{
    if (c->tls.hello_retried)
        return "the server sent a second HelloRetryRequest";
    c->tls.resumed = NULL;
    tls_fold_first_hello(&c->tls, received->transcript_before);
    reader group = extension_of(extensions, FIELD_KEY_SHARE);
    reader cookie = extension_of(extensions, FIELD_COOKIE);
    bool names_group = !group.failed;
    if (names_group && !tls_new_share(&c->tls, take_number(&group, 2)))
        return "the server asked for a group that the driver lacks";

    field_set changes = c->plan->hello;
    writer others = {0};
    put_bytes(&others, changes.content[FIELD_OTHER_EXTENSIONS]);
    restore(&changes, FIELD_EARLY_DATA, &others);
    if (names_group)
        restore(&changes, FIELD_KEY_SHARE, &others);
    if (!cookie.failed)
        restore(&changes, FIELD_COOKIE, &others);
    field_give(&changes, FIELD_OTHER_EXTENSIONS, written(&others));
    fields_overlay(&changes, &c->plan->retry);
    bool sent = send_hello(c, &changes, take_block(&cookie, 2).rest);
    writer_free(&others);
    return sent ? NULL : "the second ClientHello is too large";
}

static const char *on_server_hello(connection *c, const message *received)
{
    tls *state = &c->tls;
    reader in = read_from(received->body);
    take_bytes(&in, 2);
    cc_bytes random = take_bytes(&in, RANDOM_SIZE);
    take_block(&in, 1);
    const suite *chosen = suite_with_id(take_number(&in, 2));
    take_bytes(&in, 1);
    cc_bytes extensions = take_block(&in, 2).rest;
    state->older_version = received->type == SERVER_HELLO && !in.failed &&
                           extension_of(extensions, FIELD_VERSIONS).failed;
    if (received->type != SERVER_HELLO || in.failed || state->older_version)
        return "the server's first message is no ServerHello of TLS 1.3";
    if (!chosen)
        return "the server chose a cipher suite that the driver lacks";
    state->suite = chosen;
    if (same_bytes(random, (cc_bytes){retry_request_random, RANDOM_SIZE}))
        return on_retry_request(c, received, extensions);

    if (find_entry(extensions, PRE_SHARED_KEY).failed)
        state->resumed = NULL;
    reader share = extension_of(extensions, FIELD_KEY_SHARE);
    state->group = take_number(&share, 2);
    state->stage = TLS_AWAITS_EXTENSIONS;
    return tls_start_handshake_keys(c, take_block(&share, 2).rest)
               ? NULL
               : "the driver has no key for the share that the server chose";
}

static const char *on_encrypted_extensions(connection *c, const message *received)
{
    reader in = read_from(received->body);
    c->tls.stage = TLS_AWAITS_FINISHED;
    cc_bytes extensions = take_block(&in, 2).rest;
    tls_take_parameters(c, extensions);
    c->tls.takes_early_data = !find_entry(extensions, EARLY_DATA).failed;
    return received->type == ENCRYPTED_EXTENSIONS ? NULL : "the server sent no EncryptedExtensions";
}

static const char *on_finished(connection *c, const message *received)
{
    tls *state = &c->tls;
    if (!tls_verify_finished(state, &state->handshake_traffic.server, received))
        return "the server's Finished is wrong";
    cc_bytes no_certificate = LITERAL("\0\0\0\0");
    tls_start_application_keys(c);
    if (state->certificate_requested)
        tls_send(c, CERTIFICATE, no_certificate);
    tls_send_finished(c, &state->handshake_traffic.client);
    state->stage = TLS_FINISHED;
    return NULL;
}

const char *tls_client_handle(connection *c, const message *received)
{
    if (c->tls.stage == TLS_AWAITS_HELLO)
        return on_server_hello(c, received);
    if (c->tls.stage == TLS_AWAITS_EXTENSIONS)
        return on_encrypted_extensions(c, received);
    c->tls.certificate_requested |= received->type == CERTIFICATE_REQUEST;
    return received->type == FINISHED ? on_finished(c, received) : NULL;
}
