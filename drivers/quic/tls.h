/* The TLS 1.3 handshake of either side. A message enters the transcript exactly as it is sent. */
#ifndef QUIC_TLS_H
#define QUIC_TLS_H

#include "hello.h"
#include "packet.h"
#include "ticket.h"

enum { MAX_HANDSHAKE_SIZE = 1 << 20 };

struct connection;

typedef enum message_type {
    CLIENT_HELLO = 1,
    SERVER_HELLO = 2,
    NEW_SESSION_TICKET = 4,
    ENCRYPTED_EXTENSIONS = 8,
    CERTIFICATE = 11,
    CERTIFICATE_REQUEST = 13,
    CERTIFICATE_VERIFY = 15,
    FINISHED = 20,
    MESSAGE_HASH = 254
} message_type;

typedef struct message {
    unsigned type;
    cc_bytes body;
    size_t transcript_before; /* the transcript's size without this message */
} message;

typedef enum tls_stage {
    TLS_AWAITS_HELLO,
    TLS_AWAITS_EXTENSIONS,
    TLS_AWAITS_FINISHED,
    TLS_FINISHED,
    TLS_STUCK
} tls_stage;

typedef struct tls {
    tls_stage stage;
    bool hello_retried, certificate_requested, server_hello_sent;
    bool misplaced_hello; /* the client took a ServerHello with a whole share for a request to retry
                           */
    bool older_version;   /* the server chose one before TLS 1.3 */
    const suite *suite;
    unsigned group;
    EVP_PKEY *key; /* NULL if the case supplies the share */
    uint8_t random[RANDOM_SIZE], client_random[RANDOM_SIZE];
    writer share; /* our KeyShareEntry; as a client, all that we offered */
    writer inbox[PACKET_TYPES];
    writer transcript;
    secret handshake;
    secret_pair handshake_traffic;

    ticket issued;
    const ticket *resumed; /* NULL unless one is offered, or once the server has declined it */
    bool takes_early_data;
} tls;

void tls_receive(struct connection *c, packet_type carrier, cc_bytes data);
void tls_free(tls *state);

bool tls_client_start(struct connection *c);
/* These get a message that is in the transcript, and return NULL or why we cannot go on. */
const char *tls_client_handle(struct connection *c, const message *received);
const char *tls_server_handle(struct connection *c, const message *received);

/* Steps that both sides take. Those with a result return false on failure. */
void tls_send(struct connection *c, message_type type, cc_bytes body);
bool tls_send_hello(struct connection *c, message_kind kind, hello_values values,
                    const field_set *changes);
void tls_send_finished(struct connection *c, const secret *traffic);
bool tls_verify_finished(const tls *state, const secret *traffic, const message *received);
bool tls_new_share(tls *state, unsigned group);
/* Puts a hash in place of the transcript's first `hello_size` bytes. */
void tls_fold_first_hello(tls *state, size_t hello_size);
void tls_take_parameters(struct connection *c, cc_bytes extensions);
/* Agrees on a secret with our share for the state's group. */
bool tls_start_handshake_keys(struct connection *c, cc_bytes their_share);
void tls_start_early_keys(struct connection *c);
void tls_start_application_keys(struct connection *c);

#endif
