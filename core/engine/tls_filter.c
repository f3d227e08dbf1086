#include "engine/tls_filter.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    conduit conduit;
    conduit *lower;
    SSL *session;
    buffer unsent; /* until the handshake is done */
    bool is_secure, wants_half_close;
    bool in_event, closed; /* one that is closed in its own event is freed after it */
} tls_filter;

static SSL_CTX *client_context;

static void make_client_context(void)
{
    /* The host's OpenSSL configuration must not change a result. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    client_context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_security_level(client_context, 0);
}

static void send_records(tls_filter *self)
{
    BIO *written = SSL_get_wbio(self->session);
    char *records;
    long size = BIO_get_mem_data(written, &records);
    if (size > 0)
        self->lower->calls->send(self->lower, (cc_bytes){(const uint8_t *)records, (size_t)size});
    (void)BIO_reset(written);
}

static void flush(tls_filter *self)
{
    if (!self->is_secure)
        return;
    size_t written;
    /* Memory takes all of it. Only a broken session does not, and reading reports that. */
    if (self->unsent.size)
        SSL_write_ex(self->session, self->unsent.data, self->unsent.size, &written);
    buffer_resize(&self->unsent, 0);
    if (self->wants_half_close)
        SSL_shutdown(self->session);
    send_records(self);
    if (self->wants_half_close)
        self->lower->calls->half_close(self->lower);
}

static void send_bytes(conduit *filter, cc_bytes bytes)
{
    tls_filter *self = (tls_filter *)filter;
    buffer_add(&self->unsent, bytes.data, bytes.size);
    flush(self);
}

static void half_close(conduit *filter)
{
    ((tls_filter *)filter)->wants_half_close = true;
    flush((tls_filter *)filter);
}

static void free_if_closed(tls_filter *self)
{
    if (!self->closed || self->in_event)
        return;
    SSL_free(self->session);
    buffer_free(&self->unsent);
    free(self);
}

static void close_filter(conduit *filter)
{
    tls_filter *self = (tls_filter *)filter;
    self->lower->calls->close(self->lower);
    self->closed = true;
    free_if_closed(self);
}

/* After a call that did not succeed: true if it only needs more records. */
static bool needs_more(tls_filter *self, int returned)
{
    const conduit_user *user = &self->conduit.user;
    int error = SSL_get_error(self->session, returned);
    send_records(self);
    if (error != SSL_ERROR_WANT_READ)
        user->events->on_close(user->context, error == SSL_ERROR_ZERO_RETURN && self->is_secure
                                                  ? CC_END_OF_STREAM
                                                  : CC_TLS_FAILED);
    return error == SSL_ERROR_WANT_READ;
}

static bool read_records(tls_filter *self)
{
    const conduit_user *user = &self->conduit.user;
    if (!self->is_secure) {
        ERR_clear_error();
        int returned = SSL_do_handshake(self->session);
        if (returned != 1)
            return needs_more(self, returned);
        self->is_secure = true;
        flush(self);
        user->events->on_open(user->context);
    }
    while (!self->closed) {
        uint8_t plain[SSL3_RT_MAX_PLAIN_LENGTH];
        ERR_clear_error();
        int size = SSL_read(self->session, plain, sizeof plain);
        if (size <= 0)
            return needs_more(self, size);
        if (!user->events->on_data(user->context, (cc_bytes){plain, (size_t)size}))
            break;
    }
    return false;
}

static bool on_data(void *context, cc_bytes records)
{
    tls_filter *self = context;
    BIO_write(SSL_get_rbio(self->session), records.data, (int)records.size);
    self->in_event = true;
    bool goes_on = read_records(self);
    self->in_event = false;
    free_if_closed(self);
    return goes_on;
}

static void on_open(void *context)
{
    (void)context;
}

static void on_close(void *context, cc_close_reason reason)
{
    const tls_filter *self = context;
    const conduit_user *user = &self->conduit.user;
    user->events->on_close(user->context,
                           self->is_secure || reason == CC_REFUSED ? reason : CC_TLS_FAILED);
}

static void on_trouble(void *context, outcome kind, const char *reason)
{
    const conduit_user *user = &((tls_filter *)context)->conduit.user;
    user->events->on_trouble(user->context, kind, reason);
}

static bool offer_protocol(SSL *session, const char *name)
{
    uint8_t offer[1 + UINT8_MAX];
    size_t size = strlen(name);
    if (size > UINT8_MAX)
        return false;
    offer[0] = (uint8_t)size;
    memcpy(offer + 1, name, offer[0]);
    return SSL_set_alpn_protos(session, offer, 1U + offer[0]) == 0;
}

conduit *tls_filter_over(conduit *lower, const cc_tls *wanted)
{
    static const conduit_calls calls = {send_bytes, half_close, close_filter};
    static const conduit_events events = {on_open, on_data, on_close, on_trouble};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_client_context);

    tls_filter *self = allocate(sizeof *self);
    *self = (tls_filter){.conduit = {&calls, CC_STREAM, lower->user},
                         .lower = lower,
                         .session = SSL_new(client_context)};
    lower->user = (conduit_user){&events, self, false};
    SSL_set_bio(self->session, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if ((wanted->server_name && !SSL_set_tlsext_host_name(self->session, wanted->server_name)) ||
        (wanted->protocol && !offer_protocol(self->session, wanted->protocol)))
        on_trouble(self, OUTCOME_ERROR, "TLS cannot carry the driver's server name or protocol");
    SSL_connect(self->session);
    send_records(self);
    return &self->conduit;
}

cc_bytes tls_filter_protocol(const conduit *filter)
{
    const unsigned char *name;
    unsigned size;
    SSL_get0_alpn_selected(((const tls_filter *)filter)->session, &name, &size);
    return (cc_bytes){name, size};
}
