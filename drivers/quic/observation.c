#include "observation.h"

#include "kit/uri.h"

enum { CRYPTO_ERROR = 0x100, CONNECTION_REFUSED = 2, MAX_FILE_PATH = 255 };

static const char *const transport_errors[] = {"NO_ERROR",
                                               "INTERNAL_ERROR",
                                               "CONNECTION_REFUSED",
                                               "FLOW_CONTROL_ERROR",
                                               "STREAM_LIMIT_ERROR",
                                               "STREAM_STATE_ERROR",
                                               "FINAL_SIZE_ERROR",
                                               "FRAME_ENCODING_ERROR",
                                               "TRANSPORT_PARAMETER_ERROR",
                                               "CONNECTION_ID_LIMIT_ERROR",
                                               "PROTOCOL_VIOLATION",
                                               "INVALID_TOKEN",
                                               "APPLICATION_ERROR",
                                               "CRYPTO_BUFFER_EXCEEDED"};

static const char *const alerts[] = {
    [10] = "unexpected_message",      [40] = "handshake_failure",
    [42] = "bad_certificate",         [46] = "certificate_unknown",
    [47] = "illegal_parameter",       [50] = "decode_error",
    [51] = "decrypt_error",           [70] = "protocol_version",
    [71] = "insufficient_security",   [80] = "internal_error",
    [86] = "inappropriate_fallback",  [109] = "missing_extension",
    [110] = "unsupported_extension",  [112] = "unrecognized_name",
    [115] = "unknown_psk_identity",   [116] = "certificate_required",
    [120] = "no_application_protocol"};

static const char *error_name(const farewell *error)
{
    uint64_t code = error->code;
    if (error->by_application)
        return "application error";
    if (code < COUNT(transport_errors))
        return transport_errors[code];
    return code >= CRYPTO_ERROR && code - CRYPTO_ERROR < COUNT(alerts) ? alerts[code - CRYPTO_ERROR]
                                                                       : NULL;
}

static bool closed_with_error(const connection *c)
{
    const farewell *error = &c->farewell;
    return c->closed && error->code != 0 && !(error->by_application && error->code == H3_NO_ERROR);
}

/* A target may answer a case's close with one of its own, or not, as timing has it. */
static bool closed_by_choice(const connection *c)
{
    return c->has_said_goodbye ? closed_with_error(c) : c->closed;
}

/* A client that leaves quietly after its Finished has taken the handshake too. */
static bool took_handshake(const connection *c)
{
    return c->confirmed ||
           (c->plan->tests_client && c->tls.stage == TLS_FINISHED && !closed_with_error(c));
}

/* The target has gone on where it had to stop, in a way that we cannot follow. */
static bool went_astray(const connection *c)
{
    return c->tls.older_version || c->tls.misplaced_hello;
}

bool claims_to_be_busy(const connection *c)
{
    return c->closed && !c->plan->tests_client && !c->farewell.by_application &&
           c->farewell.code == CONNECTION_REFUSED;
}

/* Only a close ends a case with steps early. That none will come takes a proof of silence. */
bool has_answered(const connection *c)
{
    const script *steps = &c->plan->script;
    if (c->closed || (c->negotiated && steps->every[INITIAL].given[CHANGE_VERSION]))
        return true;
    if (!c->confirmed || steps->is_the_cases || c->plan->wants_ticket)
        return false;
    return !steps->asks || (streams_answered(&c->streams) &&
                            (c->streams.reset || c->number != 0 || connection_probe_answered(c)));
}

bool has_succeeded(const connection *c)
{
    const script *steps = &c->plan->script;
    return took_handshake(c) &&
           (!steps->asks || steps->is_the_cases || c->streams.response.status != 0);
}

bool has_spoken(const connection *c)
{
    return has_answered(c) || has_succeeded(c) || c->negotiated || went_astray(c) ||
           c->has_said_goodbye || (c->confirmed && streams_answered(&c->streams));
}

bool lacks_early_data(const connection *c)
{
    return took_handshake(c) &&
           (c->plan->wants_ticket || (c->plan->script.resumes && !c->tls.takes_early_data));
}

bool missed_its_steps(const connection *c)
{
    const script *steps = &c->plan->script;
    bool changes_handshake = !fields_are_unset(&c->plan->hello) || c->plan->sends_retry_request;
    for (change_id id = 0; id < CHANGE_COUNT; id++)
        changes_handshake |= steps->every[INITIAL].given[id] || steps->every[HANDSHAKE].given[id];
    return !c->confirmed && !c->has_played && !changes_handshake &&
           (c->plan->wants_ticket || (steps->is_the_cases && steps->count > 0));
}

static const char *why_steps_say_nothing(const connection *c)
{
    const script *steps = &c->plan->script;
    if (missed_its_steps(c))
        return "the handshake failed before the case's first step";
    if (steps->resumes && !c->closed && connection_probe_answered(c) && connection_may_have_lost(c))
        return "the server took early data, but discarded a packet of the case's";
    if (!c->confirmed || c->next_step == steps->count || streams_answered(&c->streams))
        return NULL;
    if (c->closed || c->reset || (c->probe_below && !connection_probe_answered(c)))
        return c->has_played || !steps->is_the_cases
                   ? NULL
                   : "the connection ended before the case's first step";
    return "the server allows too few streams or bytes for the case";
}

const char *why_inconclusive(const connection *c)
{
    const plan *what = c->plan;
    if (!what->tests_client && !fields_are_unset(&what->retry) && !c->tls.hello_retried)
        return "the server asked for no second ClientHello";
    if (what->tests_client && !c->tls.server_hello_sent &&
        !(c->tls.hello_retried && fields_are_unset(&what->hello)))
        return c->doubt ? c->doubt : "the client did not get as far as our ServerHello";
    const char *reason = why_steps_say_nothing(c);
    if (reason || c->closed || c->streams.reset || went_astray(c))
        return reason;
    if (c->streams.response.unreadable)
        return "the driver cannot read the response's fields";
    return has_succeeded(c) ? NULL : c->doubt;
}

/* Each file in the targets' document root holds its own path. */
static cc_value *resolved_uri(const response *answer, bool has_content)
{
    cc_bytes body = has_content ? written(&answer->body) : (cc_bytes){0};
    if (answer->status / 100 == 3 && answer->location.size > 0)
        return host->new_bytes(path_and_query(written(&answer->location)));
    if (answer->status == 200 && body.size > 0 && body.size <= MAX_FILE_PATH && body.data[0] == '/')
        return host->new_bytes(body);
    return host->new_null();
}

static void observe_response(const connection *c)
{
    static const response none;
    const streams *all = &c->streams;
    /* Whether a response gets out ahead of the close that a step draws is a matter of luck. */
    bool overtaken = c->plan->script.is_the_cases && closed_with_error(c);
    const response *answer = overtaken ? &none : &all->response;
    host->observe(c->exchange, "status_code", integer_or_null(answer->status, answer->status));
    host->observe(c->exchange, "resolved_uri",
                  resolved_uri(answer, !c->plan->script.asks_for_head));
    host->observe(c->exchange, "stream_error",
                  integer_or_null(all->reset && !answer->status && !overtaken, all->reset_code));
    if ((all->reset || all->stopped) && !overtaken)
        host->observe(c->exchange, "all_stream_error",
                      host->new_integer((int64_t)(all->reset ? all->reset_code : all->stop_code)));
}

static void observe_steps(connection *c)
{
    bool is_open = !c->closed && !c->reset && connection_probe_answered(c);
    const char *end = closed_by_choice(c) ? "closed" : is_open ? "open" : "dropped";
    host->observe(c->exchange, "connection", host->new_text(end));
    host->observe(c->exchange, "version_negotiation", host->new_boolean(c->negotiated));
    host->observe(c->exchange, "replies", is_open ? sorted_array(&c->replies) : host->new_array());
    if (c->confirmed)
        host->observe(c->exchange, "parameters", parameters_value(&c->streams.offered));
    if (c->plan->script.speaks_http3 && c->streams.settings)
        host->observe(c->exchange, "http3_settings", host->copy(c->streams.settings));
}

static void report_faults(const connection *c)
{
    static const cc_rule older_version = {.rfc = 9001,
                                          .section = "4.2",
                                          .level = "MUST",
                                          .harm = "takes invalid",
                                          .does = "go on with a version of TLS before 1.3"};
    static const cc_rule misplaced_hello = {
        .rfc = 8446,
        .section = "6",
        .level = "MUST",
        .harm = "takes invalid",
        .does = "send another ClientHello after a server's message with a whole key share"};
    static const cc_rule wrong_ids = {.rfc = 9000,
                                      .section = "17.2.1",
                                      .level = "MUST",
                                      .harm = "bad reply",
                                      .does = "send Version Negotiation with wrong connection ids"};
    static const cc_rule short_response = {
        .rfc = 9000,
        .section = "8.2.2",
        .level = "MUST",
        .harm = "bad reply",
        .does = "send PATH_RESPONSE in a datagram of less than 1200 bytes"};
    if (c->plan->against_serving && c->streams.response.status / 100 == 2)
        host->fault(c->exchange, c->plan->against_serving);
    if (c->tls.older_version && !c->closed)
        host->fault(c->exchange, &older_version);
    if (c->tls.misplaced_hello && !c->closed)
        host->fault(c->exchange, &misplaced_hello);
    if (c->negotiated_with_wrong_ids)
        host->fault(c->exchange, &wrong_ids);
    if (c->short_path_response && !c->closed)
        host->fault(c->exchange, &short_response);
}

static void note_close(cc_exchange *exchange, const farewell *error)
{
    const char *name = error_name(error);
    if (name)
        host->note(exchange, "close_name", host->new_text(name));
    if (error->reason.size > 0)
        host->note(exchange, "close_reason", host->new_bytes(written(&error->reason)));
}

static void note_negotiation(const connection *c)
{
    if (c->retried)
        host->note(c->exchange, "retry", host->new_boolean(true));
    if (c->tls.hello_retried)
        host->note(c->exchange, "hello_retry", host->new_boolean(true));
    if (c->tls.handshake.size > 0) {
        host->note(c->exchange, "cipher_suite", host->new_integer(c->tls.suite->id));
        host->note(c->exchange, "group", host->new_integer(c->tls.group));
    }
}

void observe_connection(connection *c)
{
    if (lacks_early_data(c))
        return;
    note_negotiation(c);
    const char *reason = why_inconclusive(c);
    if (reason) {
        host->note(c->exchange, "inconclusive", host->new_text(reason));
        return;
    }
    if (c->closed)
        note_close(c->exchange, &c->farewell);
    /* Without steps, whether a close comes in time to be seen after a response is luck. */
    const script *steps = &c->plan->script;
    bool close_counts = steps->is_the_cases || (!c->streams.response.status &&
                                                (closed_with_error(c) || !has_succeeded(c)));
    host->observe(c->exchange, "handshake_status",
                  host->new_text(took_handshake(c) ? "success" : "failure"));
    host->observe(c->exchange, "close_code",
                  integer_or_null(closed_by_choice(c) && close_counts, c->farewell.code));
    if (steps->asks)
        observe_response(c);
    if (steps->is_the_cases)
        observe_steps(c);
    report_faults(c);
}
