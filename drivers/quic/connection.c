#include "connection.h"

#include "sending.h"

enum { FIRST_DESTINATION_ID_SIZE = 16, FIRST_ROUND_TRIP_US = 10000 };

void connection_doubt(connection *c, const char *reason)
{
    if (!c->doubt)
        c->doubt = reason;
}

void connection_set_id(connection_id *id, cc_bytes bytes)
{
    id->size = bytes.size;
    if (bytes.size > 0)
        memmove(id->data, bytes.data, bytes.size);
}

void connection_set_keys(connection *c, packet_type type, const suite *cipher,
                         const secret_pair *traffic)
{
    bool server = c->plan->tests_client;
    keys_set(&c->keys_in[type], cipher, server ? &traffic->client : &traffic->server);
    keys_set(&c->keys_out[type], cipher, server ? &traffic->server : &traffic->client);
}

void connection_set_initial_keys(connection *c, cc_bytes destination)
{
    secret_pair traffic = initial_secrets(destination);
    connection_set_keys(c, INITIAL, suite_with_id(AES_128_GCM), &traffic);
}

/* A change to the ids of every Initial packet is one to the connection's own. */
static void draw_id(connection_id *id, const plan *what, change_id change, size_t usual_size)
{
    const header_changes *changes = &what->script.every[INITIAL];
    bool resized = changes->given[change] && changes->value[change] != THE_ORIGINAL_ID;
    id->size = resized ? changes->value[change] : usual_size;
    fill_randomly(id->data, id->size);
}

void connection_open(connection *c, cc_exchange *exchange, int number, const plan *what,
                     const ticket *resumed)
{
    const script *steps = &what->script;
    *c = (connection){.exchange = exchange,
                      .plan = what,
                      .number = number,
                      .deviation_us = FIRST_ROUND_TRIP_US / 2,
                      .tls.resumed = resumed,
                      .streams.we_are_server = what->tests_client,
                      .awaits_settings = steps->is_the_cases && steps->speaks_http3};
    draw_id(&c->source, what, CHANGE_SOURCE, OUR_ID_SIZE);
    draw_id(&c->original, what, CHANGE_DESTINATION, FIRST_DESTINATION_ID_SIZE);
    if (steps->is_the_cases) {
        fill_randomly(c->other_source.data, sizeof c->other_source.data);
        fill_randomly(c->other_destination.data, sizeof c->other_destination.data);
    }
    for (packet_type type = 0; type < PACKET_TYPES; type++)
        space_for(c, type)->next_number |= steps->every[type].value[CHANGE_NUMBER];
    if (what->tests_client)
        return;
    c->destination = c->original;
    connection_set_initial_keys(c, id_bytes(&c->original));
    if (!tls_client_start(c))
        connection_doubt(c, "the ClientHello is too large");
    send_what_is_due(c);
}

uint64_t connection_patience_us(const connection *c)
{
    uint64_t delay_us = 1000 * smaller(c->streams.offered.numbers[MAX_ACK_DELAY], 1 << 14);
    return (c->round_trip_us ? c->round_trip_us : FIRST_ROUND_TRIP_US) +
           larger(4 * c->deviation_us, 1000) + delay_us;
}

void connection_probe(connection *c, bool anew)
{
    space *numbers = space_for(c, ONE_RTT);
    if (space_cases_in_flight(numbers) > 0)
        send_again(c);
    numbers->next_number++; /* a gap is acknowledged at once */
    if (anew || !c->probe_below)
        c->probe_below = numbers->next_number + 1;
    put_varint(&c->owed, FRAME_PING);
    send_what_is_due(c);
}

bool connection_may_have_lost(const connection *c)
{
    return c->probe_below > 0 &&
           (!connection_probe_answered(c) || space_cases_in_flight(&c->spaces[SPACES - 1]) > 0);
}

bool connection_probe_answered(const connection *c)
{
    return c->probe_below > 0 && c->spaces[SPACES - 1].acknowledged_below >= c->probe_below;
}

bool connection_go_on(connection *c)
{
    unsigned before = c->progress;
    c->is_quiet = !c->awaits_settings;
    c->awaits_settings = false;
    send_what_is_due(c);
    return c->progress != before;
}

void connection_close(connection *c)
{
    if (!c->plan)
        return;
    if (!c->plan->tests_client && !c->closed && !c->reset)
        send_goodbye(c);
    for (size_t i = 0; i < PACKET_TYPES; i++) {
        keys_free(&c->keys_in[i]);
        keys_free(&c->keys_out[i]);
    }
    for (size_t i = 0; i < SPACES; i++)
        space_free(&c->spaces[i]);
    writer_free(&c->token);
    writer_free(&c->owed);
    writer_free(&c->farewell.reason);
    host->release(sorted_array(&c->replies));
    streams_free(&c->streams);
    tls_free(&c->tls);
    *c = (connection){0};
}
