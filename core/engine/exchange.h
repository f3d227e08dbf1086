/* One case running on one target: the host's side of a driver's state machine. */
#ifndef ENGINE_EXCHANGE_H
#define ENGINE_EXCHANGE_H

#include "engine/guard.h"
#include "engine/plan.h"
#include "engine/result.h"
#include "target/server.h"

enum { MAX_RECEIVED_SIZE = 16 << 20 };

typedef struct {
    server *server;
    const site *site;
    const cc_plan *plan;
    uint64_t limit_microseconds;
    size_t record_size; /* how many bytes of transcript to keep; 0 for none */
    /* Called from the event loop, after the exchange is freed. It takes the result over. */
    void (*on_done)(void *context, result *outcome);
    void *context;
    uint64_t added_microseconds; /* of the limit, the part that only makes up for load */
    server *onward;              /* where connect_next leads, on the same event loop; or NULL */
    bool is_hurried;
} exchange_order;

struct cc_exchange {
    exchange_order order;
    const cc_driver *calls;
    uint64_t started_at, waiting_since;
    outcome outcome;   /* set once it is finished */
    bool in_dialogue;  /* with a process that outlives the case */
    outcome stands_as; /* as in a result */
    struct event *end_event;
    struct channel *channels[CC_MAX_CHANNELS];
    struct driver_timer *timers[CC_MAX_TIMERS];
    struct {
        struct listener *listener; /* or NULL */
        int first, end;            /* the channels that its peers become */
    } served;
    size_t received_size;
    json_t *observation, *notes;
    buffer written; /* the observation as text, as long as observe_json() alone has made it */
    size_t last_written_key; /* its place in that text */
    json_t *transcript, *attachments;
    size_t recorded_size;
    bool unrecorded[CC_MAX_CHANNELS];
    max_align_t state[];
};

cc_exchange *exchange_start(const exchange_order *order);
/* Ends it with no result and no call of on_done. Gives what it has recorded so far, or NULL. */
json_t *exchange_abandon(cc_exchange *exchange);

/* For channel.c. */
/* Finishes with an outcome of the engine's, noting the reason. */
void exchange_give_up(cc_exchange *exchange, outcome kind, const char *reason);
void exchange_record(cc_exchange *exchange, int channel, const char *event, const char *text,
                     cc_bytes bytes);
void exchange_fill_host(cc_host *host);

/* In channel.c. */
void channel_close(cc_exchange *exchange, int number);
void channel_fill_host(cc_host *host);
/* In channel_open.c. Gives the listener back, with the connections that are still open. */
void channel_stop_serving(cc_exchange *exchange);

/* Ends the exchange, and the run with it. */
void exchange_after_crash(cc_exchange *exchange);

#define CALL_DRIVER(exchange, call) GUARDED(call, exchange_after_crash(exchange))

#endif
