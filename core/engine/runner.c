#include "engine/runner.h"

#include "engine/placement.h"
#include "engine/round.h"
#include "engine/throttle.h"

#include <stdlib.h>

/* A container that is lost this often in a row, with no server ready between, is given up. */
enum { MAX_REVIVALS = 3 };

struct runner {
    agenda work;
    porter *porter;
    cc_plan *ping; /* or NULL */
    struct event *step;
    throttle throttle;
    bool target_works; /* a server of this target has been ready */
    bool target_drops; /* as in round_facts */
    unsigned revivals;
    bool reviving;

    server *server;
    unsigned servers_started;
    bool server_spoiled; /* it must see no more */
    struct round *round; /* or NULL */
};

static bool all_timed_out(attempt *const *sent, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sent[i]->latest.kind != OUTCOME_TIMEOUT)
            return false;
    return true;
}

static void note_load(runner *self, const round_facts *facts, attempt *const *sent, size_t count)
{
    self->throttle.sent += facts->pace == PACE_BULK ? count : 0;
    /* A time-out costs so much that a single one which load explains is one too many. */
    if (facts->pace == PACE_QUIET && !facts->all_timed_out)
        throttle_narrow(&self->throttle);
    for (size_t i = 0; i < count; i++) {
        bool lost = was_lost(&sent[i]->past, sent[i]->latest.kind);
        self->throttle.lost += lost;
        self->target_drops |= lost && sent[i]->past.previous == OUTCOME_CLOSED;
    }
}

static void apply_rules(agenda *work, const round_facts *facts, size_t count)
{
    task *current = agenda_task(work);
    list retries[PACE_ALONE + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        attempt *sent = current->attempts.items[current->first++];
        ruling decided = rule_on_result(&sent->past, facts, sent->latest.kind, sent->is_recent);
        if (decided.verdict == UNSTEADY) {
            result earlier = {.kind = sent->past.previous};
            result_merge(NULL, NULL, &earlier, &sent->latest);
            sent->latest = earlier;
        }
        if (decided.verdict == STANDS && sent->latest.stands_as != OUTCOME_NONE) {
            sent->latest.kind = sent->latest.stands_as;
            sent->latest.checked = NOT_CHECKED;
        }
        if (decided.verdict == RETRY) {
            result_free(&sent->latest);
            list_add(&retries[decided.pace], sent);
        } else {
            agenda_commit(work, sent);
        }
    }
    for (pace speed = PACE_BULK; speed <= PACE_ALONE; speed++)
        agenda_push(work, speed, retries[speed]);
}

static attempt *const *attempts_left(const task *current)
{
    return (attempt *const *)current->attempts.items + current->first;
}

static void on_round_end(void *context, size_t count, health state)
{
    runner *self = context;
    const task *current = agenda_task(&self->work);
    attempt *const *sent = attempts_left(current);
    if (state == DEAD && current->pace == PACE_ALONE)
        result_set(&sent[0]->latest,
                   server_gave_up(self->server) ? OUTCOME_UNSUPPORTED : OUTCOME_CRASHED, "log",
                   server_last_words(self->server));
    round_facts facts = {.pace = current->pace,
                         .health = state,
                         .all_timed_out = all_timed_out(sent, count),
                         .server_was_fresh = !self->server->rounds_ended,
                         .server_was_reused = self->work.reuses && self->server->rounds_ended,
                         .target_drops = self->target_drops};
    self->server_spoiled |= self->work.reuses && !is_orderly(sent[0]->latest.kind);
    note_load(self, &facts, sent, count);
    apply_rules(&self->work, &facts, count);
    self->round = NULL;
    self->server->rounds_ended++;
    self->server_spoiled |= state != HEALTHY;
    runner_wake(self);
}

static void begin_round(runner *self, const task *current)
{
    if (current->pace == PACE_BULK)
        throttle_adjust(&self->throttle);
    self->server_spoiled = !self->work.lot->name && !self->work.reuses;
    self->round = round_begin(&(round_order){.server = self->server,
                                             .attempts = attempts_left(current),
                                             .count = current->attempts.count - current->first,
                                             .pace = current->pace,
                                             .width = self->throttle.width,
                                             .ping = self->ping,
                                             .mode = &self->work.schedule->mode,
                                             .on_end = on_round_end,
                                             .context = self});
}

static void on_start_failed(runner *self)
{
    if (self->server->state != SERVER_NOT_LAUNCHED)
        placement_after_failed_start(&self->work, self->server,
                                     self->work.schedule->mode.proving && !self->target_works);
    else if (!self->porter->lost || ++self->revivals > MAX_REVIVALS)
        agenda_fail(&self->work, self->server->launch_failure);
}

static void on_server_change(void *context)
{
    runner *self = context;
    if (self->server->state == SERVER_STOPPED) {
        server_free(self->server);
        self->server = NULL;
    } else if (self->server->state == SERVER_READY) {
        self->target_works = true;
        self->revivals = 0;
    } else if (self->round) {
        round_server_died(self->round);
    } else if (!self->server->was_ready && !self->server_spoiled) {
        on_start_failed(self);
    }
    runner_wake(self);
}

static void on_revived(void *context, message *reply, const failure *why)
{
    (void)reply;
    runner *self = context;
    self->reviving = false;
    if (why)
        agenda_fail(&self->work, why);
    runner_wake(self);
}

static void start_server(runner *self)
{
    if (self->porter->lost) {
        self->reviving = true;
        porter_revive(self->porter, on_revived, self);
        return;
    }
    failure why;
    list setups = placement_choose(&self->work);
    self->server = server_start(self->porter, &setups, on_server_change, self, &why);
    list_free(&setups, NULL);
    self->servers_started++;
    self->server_spoiled = false;
    if (!self->server) {
        agenda_fail(&self->work, &why);
        runner_wake(self);
    }
}

static void on_step(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    runner *self = context;
    server_state state = self->server ? self->server->state : SERVER_STOPPED;
    if (self->round || self->reviving || state == SERVER_STARTING || state == SERVER_STOPPING)
        return;
    bool is_ready = state == SERVER_READY && !self->server_spoiled;
    task *current = agenda_advance(&self->work, is_ready ? &self->server->layout : NULL);
    if (!current)
        return;
    self->server_spoiled |= current->wants_restart && self->server && self->server->rounds_ended;
    current->wants_restart = false;
    bool usable = state == SERVER_READY && !self->server_spoiled;
    if (!self->server) {
        start_server(self);
    } else if (usable && current->placed_on == self->servers_started) {
        begin_round(self, current);
    } else if (usable && placement_adopt(&self->work, &self->server->layout)) {
        current->placed_on = self->servers_started;
        runner_wake(self);
    } else {
        server_stop(self->server);
    }
}

runner *runner_new(schedule *work, size_t target_index, porter *to_container, const driver *owner)
{
    const target *described = to_container->box->target;
    runner *self = allocate(sizeof *self);
    *self = (runner){.work = {.schedule = work, .target_index = target_index, .target = described},
                     .porter = to_container,
                     .step = event_new(to_container->base, -1, 0, on_step, self),
                     .throttle = throttle_up_to(described->concurrency)};
    failure checked_at_load;
    self->ping = owner->ping ? plan_make(owner, owner->ping, NULL, &checked_at_load) : NULL;
    if (self->ping && !target_has_features(described, self->ping->needs)) {
        plan_free(self->ping);
        self->ping = NULL;
    }
    return self;
}

void runner_wake(runner *self)
{
    event_active(self->step, EV_TIMEOUT, 0);
}

void runner_halt(runner *self)
{
    if (self->round)
        round_abandon(self->round);
    /* A server in mid-start or mid-round was meant for work that is now gone. */
    self->server_spoiled |= self->round || (self->server && !self->server->was_ready);
    self->round = NULL;
    agenda_drop(&self->work);
}

server *runner_server(const runner *self)
{
    return self->server;
}

void runner_free(runner *self)
{
    runner_halt(self);
    if (self->server)
        server_free(self->server);
    porter_forget(self->porter, self);
    plan_free(self->ping);
    event_free(self->step);
    free(self);
}
