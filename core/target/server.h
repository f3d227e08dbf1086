/* One start of a target's processes, holding one or many sites. */
#ifndef TARGET_SERVER_H
#define TARGET_SERVER_H

#include "target/probe.h"
#include "target/server_log.h"

typedef enum {
    SERVER_STARTING,
    SERVER_READY,
    SERVER_NOT_LAUNCHED, /* its files or processes could not be made */
    SERVER_REFUSED,      /* it exited, or logged a refusal, before it was ready */
    SERVER_NEVER_READY,  /* time ran out, or its container went away */
    SERVER_CRASHED,
    SERVER_STOPPING,
    SERVER_STOPPED
} server_state;

typedef struct server {
    server_state state;
    bool was_ready;
    bool out_of_step; /* a process may still be answering an earlier case: only a restart helps */
    size_t rounds_ended;
    layout layout;
    server_log log;
    porter *porter;
    struct event_base *base;
    failure *launch_failure; /* with SERVER_NOT_LAUNCHED */
    int command_errors;      /* where commands write their standard error: into the log */

    list listeners; /* those that cases have asked for */

    struct server_process *processes;
    size_t process_count;
    struct event *timer;
    uint64_t started_at;
    probe ports;
    void (*on_change)(void *context);
    void *context;
} server;

/* `on_change` is called from the event loop whenever `state` has changed. It may free the server.
 */
MUST_CHECK server *server_start(porter *via, const list *setups, void (*on_change)(void *),
                                void *context, failure *why);
/* Reads the log up to now. True if it shows a crash, or the server is otherwise not ready. */
bool server_has_crashed(server *running);
/* Whether its log says that it stops on purpose, as its description's `gives_up` has it. */
bool server_gave_up(const server *running);
/* The last lines of its log. */
const char *server_last_words(const server *running);
/* The socket to the process whose standard input and output play a role, on loan; or -1. */
int server_dialogue(const server *running, const char *role_name);
/* Kills the processes; the state becomes SERVER_STOPPED when they are gone. */
void server_stop(server *running);
void server_free(server *running);

#endif
