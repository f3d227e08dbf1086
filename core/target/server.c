#include "target/server.h"

#include "base/clock.h"
#include "base/text.h"
#include "target/command.h"
#include "target/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_LIMIT_MICROSECONDS = 10000000, LOG_LINES = 20 };

/* The last one has no process: it carries what commands write. */
struct server_process {
    server *server;
    const char *program;
    log_source output;
    struct event *output_event;
    const char *role; /* that its standard input and output play; or NULL */
    int dialogue;     /* our end of those, or -1 */
    int control;
    struct event *control_event;
};

static void change_state(server *running, server_state state)
{
    running->state = state;
    running->was_ready |= state == SERVER_READY;
    running->log.starting = false;
    evtimer_del(running->timer);
    probe_cancel(&running->ports);
    running->on_change(running->context);
}

static void set_timer(server *running, uint64_t microseconds)
{
    struct timeval wait = interval_of(microseconds);
    evtimer_add(running->timer, &wait);
}

static void read_output(struct server_process *process)
{
    if (!server_log_read(&process->server->log, &process->output))
        event_del(process->output_event);
}

bool server_has_crashed(server *running)
{
    for (size_t i = 0; i < running->process_count; i++)
        read_output(&running->processes[i]);
    return running->log.saw_crash || running->state != SERVER_READY;
}

bool server_gave_up(const server *running)
{
    return running->log.saw_giving_up && !running->log.saw_crash;
}

const char *server_last_words(const server *running)
{
    return last_lines(buffer_text(&running->log.tail), LOG_LINES);
}

static bool log_says_ready(const server *running)
{
    for (size_t i = 0; i < running->process_count; i++)
        if (running->processes[i].output.ready.given)
            return false;
    return !running->log.loaded.given || running->log.settled_sites == running->layout.site_count;
}

static server_state state_of_start(server *running, bool open)
{
    const server_log *log = &running->log;
    server_has_crashed(running);
    if (log->saw_crash)
        return SERVER_CRASHED;
    bool unexplained_refusal = log->saw_unnamed_refusal;
    if (log->refused_sites == running->layout.site_count || (open && unexplained_refusal))
        return SERVER_REFUSED;
    if (open)
        return SERVER_READY;
    if (seconds_since(running->started_at) * 1000 <
        (double)running->layout.box->target->start_timeout_ms)
        return SERVER_STARTING;
    server_log_remark(&running->log,
                      log_says_ready(running)
                          ? "[not ready in time: a role's port is not open]"
                          : "[not ready in time: the log has no line for `ready` or `loaded`]");
    return unexplained_refusal ? SERVER_REFUSED : SERVER_NEVER_READY;
}

static void on_probed(void *context, bool all_open)
{
    server *running = context;
    server_state state = state_of_start(running, all_open);
    if (state == SERVER_STARTING)
        set_timer(running, 1000 + (now_microseconds() - running->started_at) / 32);
    else
        change_state(running, state);
}

static void on_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    server *running = context;
    if (running->state != SERVER_STARTING)
        change_state(running, SERVER_STOPPED);
    else if (log_says_ready(running))
        probe_ports(&running->ports);
    else
        on_probed(running, false);
}

static void on_output(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    struct server_process *process = context;
    read_output(process);
    if (process->server->state == SERVER_READY && process->server->log.saw_crash)
        change_state(process->server, SERVER_CRASHED);
}

static bool any_process_is_left(const server *running)
{
    for (size_t i = 0; i < running->process_count; i++)
        if (running->processes[i].control >= 0)
            return true;
    return false;
}

static void on_process_end(struct server_process *process, bool has_status, int status)
{
    server *running = process->server;
    server_has_crashed(running);
    char *end = has_status ? command_describe_end(status) : copy_text("lost its container");
    char *remark = format_text("[%s %s]", process->program, end);
    server_log_remark(&running->log, remark);
    free(remark);
    free(end);
    if (running->state == SERVER_READY || running->log.saw_crash ||
        (has_status && WIFSIGNALED(status)))
        change_state(running, SERVER_CRASHED);
    else
        change_state(running, has_status ? SERVER_REFUSED : SERVER_NEVER_READY);
}

static void on_control(evutil_socket_t fd, short events, void *context)
{
    (void)events;
    struct server_process *process = context;
    server *running = process->server;
    int status = 0;
    bool has_status = command_read_status(fd, &status);
    if (!has_status) {
        event_del(process->control_event);
        close(fd);
        process->control = -1;
    }
    if (running->state == SERVER_STARTING || running->state == SERVER_READY)
        on_process_end(process, has_status, status);
    else if (running->state == SERVER_STOPPING && !any_process_is_left(running))
        change_state(running, SERVER_STOPPED);
}

/* Returns the end to write to, or -1. */
static int add_output(server *running, failure *why)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        failure_set(why, STATUS_SETUP, "cannot make a pipe: %s", strerror(errno));
        return -1;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fchmod(ends[1], 0666); /* for servers that open /dev/stdout after dropping privileges */
    struct server_process *added = &running->processes[running->process_count++];
    *added = (struct server_process){
        .server = running, .output.fd = ends[0], .dialogue = -1, .control = -1};
    added->output_event = event_new(running->base, ends[0], EV_READ | EV_PERSIST, on_output, added);
    event_add(added->output_event, NULL);
    return ends[1];
}

static bool open_dialogue(struct server_process *process, command *wanted, failure *why)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return setup_failed(why, "cannot start a process: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    process->dialogue = ends[0];
    wanted->input = wanted->output = ends[1];
    return true;
}

int server_dialogue(const server *running, const char *role_name)
{
    for (size_t i = 0; i < running->process_count; i++)
        if (running->processes[i].role && strcmp(running->processes[i].role, role_name) == 0)
            return running->processes[i].dialogue;
    return -1;
}

static bool add_process(server *running, const json_t *description, list *requests, failure *why)
{
    int output = add_output(running, why);
    if (output < 0)
        return false;
    struct server_process *added = &running->processes[running->process_count - 1];
    command wanted = {.arguments = json_object_get(description, "command"),
                      .environment = json_object_get(description, "environment"),
                      .scope = &running->layout.scope,
                      .folder = running->layout.folder,
                      .input = -1,
                      .output = output,
                      .errors = output};
    added->program = json_string_value(json_array_get(wanted.arguments, 0));
    log_pattern_set(&added->output.ready, json_text_at(description, "ready", NULL));
    added->role = json_text_at(description, "role", NULL);
    message *request = !added->role || open_dialogue(added, &wanted, why)
                           ? command_request(&wanted, &added->control, why)
                           : NULL;
    if (wanted.input >= 0)
        close(wanted.input);
    close(output);
    if (!request)
        return false;
    list_add(requests, request);
    added->control_event =
        event_new(running->base, added->control, EV_READ | EV_PERSIST, on_control, added);
    event_add(added->control_event, NULL);
    return true;
}

static void on_launched(void *context, message *reply, const failure *why)
{
    (void)reply;
    server *running = context;
    if (running->state != SERVER_STARTING)
        return;
    if (!why) {
        running->started_at = now_microseconds(); /* not before: it may have waited for others */
        set_timer(running, 0);
        return;
    }
    running->launch_failure = memcpy(allocate(sizeof *why), why, sizeof *why);
    change_state(running, SERVER_NOT_LAUNCHED);
}

server *server_start(porter *via, const list *setups, void (*on_change)(void *), void *context,
                     failure *why)
{
    const json_t *processes = json_object_get(via->box->target->description, "processes");
    server *running = allocate(sizeof *running);
    *running = (server){
        .porter = via,
        .base = via->base,
        .command_errors = -1,
        .processes = allocate((json_array_size(processes) + 1) * sizeof(struct server_process)),
        .timer = evtimer_new(via->base, on_timer, running),
        .ports = {.porter = via,
                  .layout = &running->layout,
                  .on_done = on_probed,
                  .context = running},
        .on_change = on_change,
        .context = context};
    list requests = {0};
    bool made = layout_make(&running->layout, via->box, setups, &requests, why);
    server_log_open(&running->log, &running->layout);
    for (size_t i = 0; made && i < json_array_size(processes); i++)
        made = add_process(running, json_array_get(processes, i), &requests, why);
    if (made)
        running->command_errors = add_output(running, why);
    if (running->command_errors < 0) {
        list_free(&requests, request_free);
        server_free(running);
        return NULL;
    }
    porter_ask_all(via, requests, on_launched, running);
    return running;
}

void server_stop(server *running)
{
    running->state = SERVER_STOPPING;
    probe_cancel(&running->ports);
    for (size_t i = 0; i < running->process_count; i++)
        if (running->processes[i].control >= 0)
            shutdown(running->processes[i].control, SHUT_WR);
    set_timer(running, any_process_is_left(running) ? STOP_LIMIT_MICROSECONDS : 0);
}

void server_free(server *running)
{
    for (size_t i = 0; i < running->process_count; i++) {
        struct server_process *process = &running->processes[i];
        event_free(process->output_event);
        log_source_close(&process->output);
        if (process->control_event)
            event_free(process->control_event);
        if (process->control >= 0)
            close(process->control);
        if (process->dialogue >= 0)
            close(process->dialogue);
    }
    if (running->command_errors >= 0)
        close(running->command_errors);
    event_free(running->timer);
    list_free(&running->listeners, listener_free);
    server_log_close(&running->log);
    probe_cancel(&running->ports);
    porter_forget(running->porter, running);
    message *removal = request_new(REQUEST_REMOVE);
    message_add_text(removal, running->layout.folder);
    porter_ask(running->porter, removal, NULL, NULL);
    layout_free(&running->layout);
    free(running->launch_failure);
    free(running->processes);
    free(running);
}
