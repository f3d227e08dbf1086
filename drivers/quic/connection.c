#include "connection.h"

#include "protection.h"

#include <netinet/in.h>
#include <openssl/rand.h>
#include <string.h>

enum { DATAGRAM_SIZE = 1200, FIRST_DESTINATION_ID_SIZE = 16, INITIAL_RTT_MS = 10 };
enum { PREFERRED_ADDRESS = 13 };

static ngtcp2_tstamp now(void)
{
    return host->now() * NGTCP2_MICROSECONDS;
}

static void fill_randomly(uint8_t *out, size_t size)
{
    must(RAND_bytes(out, (int)size) > 0);
}

static ngtcp2_cid random_id(size_t size)
{
    ngtcp2_cid id = {.datalen = size};
    fill_randomly(id.data, size);
    return id;
}

void connection_doubt(connection *c, const char *reason)
{
    if (!c->doubt)
        c->doubt = reason;
}

static void give_up(connection *c, int error)
{
    c->broken = true;
    if (error != NGTCP2_ERR_IDLE_CLOSE)
        connection_doubt(c, ngtcp2_strerror(error));
}

static int callback_result(bool succeeded)
{
    return succeeded ? 0 : NGTCP2_ERR_CALLBACK_FAILURE;
}

static int on_client_start(ngtcp2_conn *conn UNUSED, void *user)
{
    connection *c = user;
    protect_retry(c);
    return callback_result(protect_initial(c, &c->original_id) && tls_client_start(c));
}

static int on_server_start(ngtcp2_conn *conn UNUSED, const ngtcp2_cid *destination, void *c)
{
    return callback_result(protect_initial(c, destination));
}

static int on_retry(ngtcp2_conn *conn UNUSED, const ngtcp2_pkt_hd *header, void *user)
{
    connection *c = user;
    c->retried = true;
    c->progress++;
    return callback_result(protect_initial(c, &header->scid));
}

static int on_crypto_data(ngtcp2_conn *conn UNUSED, ngtcp2_encryption_level level,
                          uint64_t offset UNUSED, const uint8_t *data, size_t size, void *c)
{
    tls_receive(c, level, (cc_bytes){data, size});
    return 0;
}

static int on_confirmed(ngtcp2_conn *conn UNUSED, void *user)
{
    connection *c = user;
    if (c->plan->tests_client)
        return 0;
    /* ngtcp2 0.12 has now freed its handshake state, and would crash on writing our Finished. */
    if (!c->finish_sent) {
        connection_doubt(c, "the server sent HANDSHAKE_DONE before it had our Finished");
        return NGTCP2_ERR_CALLBACK_FAILURE;
    }
    c->confirmed = true;
    c->progress++;
    return 0;
}

static int on_stateless_reset(ngtcp2_conn *conn UNUSED,
                              const ngtcp2_pkt_stateless_reset *packet UNUSED, void *c)
{
    ((connection *)c)->reset = true;
    return 0;
}

static void on_random(uint8_t *out, size_t size, const ngtcp2_rand_ctx *context UNUSED)
{
    fill_randomly(out, size);
}

static int on_new_id(ngtcp2_conn *conn UNUSED, ngtcp2_cid *id, uint8_t *token, size_t size,
                     void *c UNUSED)
{
    *id = random_id(size);
    fill_randomly(token, NGTCP2_STATELESS_RESET_TOKENLEN);
    return 0;
}

static int on_path_challenge(ngtcp2_conn *conn UNUSED, uint8_t *data, void *c UNUSED)
{
    fill_randomly(data, NGTCP2_PATH_CHALLENGE_DATALEN);
    return 0;
}

static ngtcp2_callbacks callbacks_for(const connection *c)
{
    ngtcp2_callbacks callbacks = {.client_initial = on_client_start,
                                  .recv_client_initial = on_server_start,
                                  .recv_retry = on_retry,
                                  .recv_crypto_data = on_crypto_data,
                                  .handshake_confirmed = on_confirmed,
                                  .recv_stateless_reset = on_stateless_reset,
                                  .rand = on_random,
                                  .get_new_connection_id = on_new_id,
                                  .get_path_challenge_data = on_path_challenge};
    protection_add_callbacks(&callbacks);
    if (c->plan->request)
        http3_add_callbacks(&callbacks);
    return callbacks;
}

/* What ngtcp2 enforces. It is more than a hello promises, since a case may promise more. */
static ngtcp2_transport_params generous_parameters(void)
{
    ngtcp2_transport_params parameters;
    ngtcp2_transport_params_default(&parameters);
    parameters.initial_max_streams_uni = parameters.initial_max_streams_bidi = 100;
    parameters.initial_max_stream_data_uni = parameters.initial_max_stream_data_bidi_local =
        parameters.initial_max_stream_data_bidi_remote = CONNECTION_WINDOW;
    parameters.initial_max_data = CONNECTION_WINDOW;
    parameters.active_connection_id_limit = 8;
    parameters.max_datagram_frame_size = UINT16_MAX;
    parameters.grease_quic_bit = 1;
    return parameters;
}

/* `first` is the header of a client's first packet, or NULL if we are the client. */
static void create(connection *c, const ngtcp2_pkt_hd *first)
{
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = now();
    settings.initial_rtt = INITIAL_RTT_MS * NGTCP2_MILLISECONDS;
    settings.handshake_timeout = UINT64_MAX;
    settings.no_pmtud = 1;
    ngtcp2_callbacks callbacks = callbacks_for(c);
    ngtcp2_transport_params parameters = generous_parameters();
    c->source_id = random_id(OUR_ID_SIZE);
    c->original_id = first ? first->dcid : random_id(FIRST_DESTINATION_ID_SIZE);
    if (first)
        set_original_dcid(&parameters, &c->original_id);
    /* A case's preferred address holds an ID, whose number ngtcp2 must not give to another. */
    if (first && c->plan->hello.dropped_parameters >> PREFERRED_ADDRESS & 1)
        set_preferred_id(&parameters, random_id(OUR_ID_SIZE));
    int error =
        first ? ngtcp2_conn_server_new(&c->conn, &first->scid, &c->source_id, &c->path.path,
                                       first->version, &callbacks, &settings, &parameters, NULL, c)
              : ngtcp2_conn_client_new(&c->conn, &c->original_id, &c->source_id, &c->path.path,
                                       NGTCP2_PROTO_VER_V1, &callbacks, &settings, &parameters,
                                       NULL, c);
    must(error == 0);
}

static void flush(connection *c)
{
    if (c->broken || c->closed || c->reset)
        return;
    uint8_t packet[DATAGRAM_SIZE];
    ngtcp2_tstamp time = now();
    ngtcp2_ssize size;
    while ((size = c->plan->request && c->confirmed
                       ? http3_write_packet(c, packet, sizeof packet, time)
                       : ngtcp2_conn_write_pkt(c->conn, NULL, NULL, packet, sizeof packet, time)) >
           0)
        host->send(c->exchange, c->number, (cc_bytes){packet, (size_t)size});
    if (size < 0) {
        give_up(c, (int)size);
        return;
    }
    c->finish_sent |= c->tls.stage == TLS_FINISHED;
    ngtcp2_tstamp expiry = ngtcp2_conn_get_expiry(c->conn);
    if (expiry != UINT64_MAX)
        host->set_timer(c->exchange, c->number,
                        (expiry > time ? expiry - time : 0) / NGTCP2_MICROSECONDS + 1000);
}

void connection_open(connection *c, cc_exchange *exchange, int number, const plan *what)
{
    *c = (connection){.exchange = exchange, .plan = what, .number = number};
    /* The engine owns the socket. ngtcp2 only needs a path that stays the same. */
    struct sockaddr_in address = {.sin_family = AF_INET};
    ngtcp2_path_storage_init(&c->path, (ngtcp2_sockaddr *)&address, sizeof address,
                             (ngtcp2_sockaddr *)&address, sizeof address, NULL);
    if (what->tests_client)
        return;
    if (what->request)
        http3_open(c);
    create(c, NULL);
    flush(c);
}

static bool accept_client(connection *c, cc_bytes datagram)
{
    ngtcp2_pkt_hd first;
    if (ngtcp2_accept(&first, datagram.data, datagram.size) != 0 ||
        first.version != NGTCP2_PROTO_VER_V1)
        return false;
    create(c, &first);
    return true;
}

/* A client shows that it stays after its Finished by acknowledging HANDSHAKE_DONE. */
static bool client_has_confirmed(connection *c)
{
    if (!c->plan->tests_client || c->tls.stage != TLS_FINISHED || c->closed || c->broken)
        return false;
    ngtcp2_conn_info info;
    ngtcp2_conn_get_conn_info(c->conn, &info);
    return info.bytes_in_flight == 0;
}

static void read_datagram(connection *c, cc_bytes datagram)
{
    int error = ngtcp2_conn_read_pkt(c->conn, &c->path.path, &(ngtcp2_pkt_info){0}, datagram.data,
                                     datagram.size, now());
    /* 0.12 can return 0 for a datagram that closes the connection. */
    if (ngtcp2_conn_in_draining_period(c->conn)) {
        c->closed = !c->reset;
    } else if (c->plan->tests_client && c->progress == 0) {
        /* This was not the start of the ClientHello, which the client will send again. */
        ngtcp2_conn_del(c->conn);
        c->conn = NULL;
        return;
    } else if (error) {
        give_up(c, error);
    }
    flush(c);
    c->confirmed |= client_has_confirmed(c);
}

void connection_receive(connection *c, cc_bytes datagram)
{
    if (c->broken || datagram.size == 0 || (!c->conn && !accept_client(c, datagram)))
        return;
    /* A server drops an Initial packet in a short datagram, but we want to see a close there. */
    uint8_t padded[DATAGRAM_SIZE] = {0};
    if (c->plan->tests_client && datagram.size < sizeof padded &&
        (datagram.data[0] & 0xb0) == 0x80) {
        memcpy(padded, datagram.data, datagram.size);
        datagram = (cc_bytes){padded, sizeof padded};
    }
    read_datagram(c, datagram);
}

void connection_on_timer(connection *c)
{
    if (!c->conn || c->broken)
        return;
    int error = ngtcp2_conn_handle_expiry(c->conn, now());
    if (error)
        give_up(c, error);
    flush(c);
}

static void say_goodbye(connection *c)
{
    uint8_t packet[DATAGRAM_SIZE];
    ngtcp2_ccerr no_error;
    ngtcp2_ccerr_default(&no_error);
    ngtcp2_ssize size = ngtcp2_conn_write_connection_close(c->conn, NULL, NULL, packet,
                                                           sizeof packet, &no_error, now());
    if (size > 0)
        host->send(c->exchange, c->number, (cc_bytes){packet, (size_t)size});
}

void connection_close(connection *c)
{
    if (!c->plan)
        return;
    if (!c->plan->tests_client && !c->closed && !c->reset && !c->broken)
        say_goodbye(c);
    ngtcp2_conn_del(c->conn);
    http3_free(&c->http3);
    tls_free(&c->tls);
    *c = (connection){0};
}
