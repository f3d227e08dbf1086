/* The state of one case on one target, and the parts that share it. */
#ifndef BGP_EXCHANGE_H
#define BGP_EXCHANGE_H

#include "adj_rib.h"
#include "flaw.h"
#include "script.h"

/* Channels from SESSION_COUNT on read the routers' tables. */
#define TABLE_CHANNEL(router) (SESSION_COUNT + (router)-R2)

enum {
    REDIAL_TIMER,
    KEEPALIVE_TIMER,
    NUDGE_TIMER,
    WAIT_TIMER,
    QUERY_TIMER,
    STALL_TIMER,
    LOST_TIMER
};

typedef enum {
    TO_DIAL,
    DIALLED,
    OPENED,    /* the router's OPEN has come */
    CONFIRMED, /* its KEEPALIVE too */
    UP,        /* and the beacons, which it sends only once established */
    DOWN       /* for good */
} session_stage;

/* A NOTIFICATION's code, subcode and the start of its data. */
typedef struct {
    uint8_t octets[4];
    size_t size; /* 0 if none came */
} notice;

typedef struct {
    session_stage stage;
    bool unconfirmed; /* the router was sent something that it may not have read yet */
    struct {
        family_set families; /* those in which it has not come yet */
        unsigned number;
        session_id on;
    } awaited;

    /* What the router has sent. */
    writer open; /* the whole message */
    offer router_offer;
    adj_rib told;
    notice notified;
    bool garbled;     /* bytes that are no message */
    flaws unreadable; /* of an UPDATE in which no prefix could be read */
} session;

/* One router's table, without the driver's own routes. */
typedef struct {
    text_set paths; /* of the observed prefix */
    text_set prefixes;
    const char *best_path; /* one of `paths` */
    size_t path_count;     /* of all prefixes */
    bool has_beacon;
    bool has_old_probe; /* of the case before */
} table;

typedef struct {
    cc_exchange *exchange;
    const script *lines;
    session sessions[SESSION_COUNT];
    bool undecided[R3 + 1]; /* by node: the router may have read more than it has acted on */
    int dropped_handshakes;
    uint64_t began_at;
    size_t earlier_cases; /* on the same routers */
    bool is_clean;        /* they are known to have left nothing behind */
    int dirty_looks, redials;
    unsigned probes_sent;
    size_t turns_taken;
    const turn *last_sent; /* or NULL */
    bool settled;          /* or lost: no further step is taken */
    table tables[R3 + 1];  /* by node */
    size_t tables_awaited;
    int query_seconds;
} state;

/* session.c */
node router_of(session_id id);
node peer_of(session_id id);
const char *role_of(session_id id);
/* What the router at this session was offered by its peer. */
offer peer_offer(const state *run, session_id id);
terms terms_to_router(const state *run, session_id id);
terms terms_from_router(const state *run, session_id id);
const cc_value *setting(const state *run, const char *name);
void send_message(state *run, session_id id, uint8_t type, cc_bytes body);
void dial_sessions(state *run);
/* Closes the session, to be dialled again shortly. */
void redial(state *run, session_id id);
void dial_again(state *run);
/* Returns how many bytes it used. */
size_t session_receive(state *run, session_id id, cc_bytes data);
void session_closed(state *run, session_id id);
void keep_speakers_alive(state *run);
void session_clear(session *own);

/* settle.c */
prefix beacon(const state *run, family kind);
bool is_own_probe(const state *run, prefix route);
void send_beacons(state *run, session_id marker);
void await_beacons(state *run, session_id id);
void probe_arrived(state *run, session_id id, update message);
/* Takes the next step, if nothing is awaited. Called after every event. */
void advance(state *run);
void nudge_routers(state *run);
void note_what_is_awaited(state *run);

/* table.c */
/* Whether any session is left by which the case's routes could have come to the router. */
bool is_reachable(const state *run, node router);
/* Whether a process that keeps running prints the tables, and not a command. */
bool has_routes_on_request(const state *run);
void read_tables(state *run);
void await_tables(state *run);
/* Returns how many bytes it used: none, until the table is whole. */
size_t table_receive(state *run, node router, cc_bytes data);
void table_arrived(state *run, node router, cc_bytes output);
void table_clear(table *found);

/* reuse.c */
/* Gives the case up, so that it runs again on fresh routers. False if these are fresh. */
bool leave_for_fresh_routers(state *run, const char *reason);
/* Call it after each dial and each message. */
void watch_for_stall(state *run);
void on_stall(state *run);
/* Once the tables are read before the first turn: goes on, looks again, or gives up. */
void check_cleanness(state *run);

/* observe.c */
/* Whether what R2 sent on this session counts. It does not once R2 has ended the session, since
 * it may have been cut off anywhere. */
bool has_heard_all(const state *run, session_id id);
void observe_open(state *run);
/* Ends the case, once the tables are read. */
void observe_all(state *run);

/* faults.c */
/* Returns whether it found a fault. */
bool judge_what_r2_sent(state *run);
/* oracle.c */
void judge_what_r2_took(state *run);

#endif
