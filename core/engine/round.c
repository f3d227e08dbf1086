#include "engine/round.h"

#include "base/clock.h"
#include "base/process.h"
#include "engine/exchange.h"

#include <stdlib.h>

/* How long a dying process may take to be reported, after its sockets have closed. */
enum { GRACE_MICROSECONDS = 250000, SHORT_GRACE_MICROSECONDS = 30000 };

/* A slow target's results are then written as they come, and not only after a whole batch. */
enum { ROUND_MICROSECONDS = 1000000 };

/* A live server may drop a ping as it drops any other connection; a dying one drops them all. */
enum { MAX_DROPPED_PINGS = 8 };

enum { USUAL_LOAD = 4, MOST_STRETCH = 10 };

typedef struct {
    struct round *round;
    cc_exchange *exchange; /* while it is in flight */
    size_t answers_before;
    uint64_t began_at;
} sending;

struct round {
    round_order order;
    size_t sent, in_flight, answers;
    uint64_t began_at, limit;
    uint64_t case_limit, added_time; /* the second is its part that is for the load */
    bool checking;                   /* the cases are done, and the server's health is awaited */
    bool ping_failed, ping_was_wrong;
    unsigned dropped_pings;
    cc_exchange *ping;
    uint64_t ping_limit;
    struct event *timer;
    sending sendings[]; /* one for each attempt */
};

/* A starved server looks like a silent one, so a limit that decides grows with the machine's load.
 */
static uint64_t stretch_for_load(const round_order *order)
{
    double load = 0;
    if (!order->mode->timeout_ms && (order->pace != PACE_BULK || order->mode->proving))
        getloadavg(&load, 1);
    uint64_t stretch =
        load < USUAL_LOAD ? 1 : 1 + (uint64_t)load / (USUAL_LOAD * processor_count());
    return stretch < MOST_STRETCH ? stretch : MOST_STRETCH;
}

static void set_timer(struct round *self, uint64_t microseconds)
{
    struct timeval wait = interval_of(microseconds);
    evtimer_add(self->timer, &wait);
}

void round_abandon(struct round *self)
{
    for (size_t i = 0; i < self->sent; i++)
        if (self->sendings[i].exchange)
            self->order.attempts[i]->latest.recording =
                exchange_abandon(self->sendings[i].exchange);
    if (self->ping)
        json_decref(exchange_abandon(self->ping));
    porter_forget(self->order.server->porter, self);
    event_free(self->timer);
    free(self);
}

/* A server can answer a case and then die of it. Only answers count as coming later, since any
 * number of cases can be turned away before word of the death arrives. One that answers a ping
 * wrongly may have done so since the round began. */
static void mark_recent(const struct round *self)
{
    for (size_t i = 0; i < self->sent; i++)
        self->order.attempts[i]->is_recent =
            self->ping_was_wrong ||
            self->sendings[i].answers_before + 2 * self->order.width >= self->answers;
}

static void end(struct round *self, health state)
{
    round_order order = self->order;
    size_t sent = self->sent;
    if (server_has_crashed(order.server))
        state = DEAD;
    else if (state == HEALTHY && order.server->out_of_step)
        state = STUCK;
    mark_recent(self);
    round_abandon(self);
    order.on_end(order.context, sent, state);
}

void round_server_died(struct round *self)
{
    end(self, DEAD);
}

static const site *site_of(const struct round *self, size_t i)
{
    return layout_site(&self->order.server->layout, &self->order.attempts[i]->job->plan->setup);
}

static void on_ping_done(void *context, result *answer);

static void send_ping(struct round *self, uint64_t limit)
{
    self->ping_limit = limit;
    self->ping = exchange_start(&(exchange_order){.server = self->order.server,
                                                  .site = site_of(self, 0),
                                                  .plan = self->order.ping,
                                                  .limit_microseconds = limit,
                                                  .on_done = on_ping_done,
                                                  .context = self});
}

static void on_container_asked(void *context, message *reply, const failure *why)
{
    (void)reply;
    if (why)
        end(context, STUCK);
    else
        set_timer(context, SHORT_GRACE_MICROSECONDS);
}

static void check_health(struct round *self)
{
    if (self->ping || self->ping_failed)
        return;
    self->checking = true;
    evtimer_del(self->timer);
    if (self->order.ping) {
        send_ping(self, self->limit);
        return;
    }
    bool any_doubt = false;
    for (size_t i = 0; i < self->sent; i++)
        any_doubt |= is_doubtful(self->order.attempts[i]->latest.kind);
    /* With no ping, only its agent tells a paused container from a server that ignores a case. */
    if (any_doubt)
        sockets_ask_for_none(self->order.server->porter, on_container_asked, self);
    else
        set_timer(self, 0);
}

static void on_ping_done(void *context, result *answer)
{
    struct round *self = context;
    outcome kind = answer->kind;
    bool alive = kind == OUTCOME_UNSUPPORTED || result_is_usual(answer, self->order.ping->expect);
    result_free(answer);
    self->ping = NULL;
    self->dropped_pings = !alive && kind == OUTCOME_CLOSED ? self->dropped_pings + 1 : 0;
    if (self->dropped_pings && self->dropped_pings < MAX_DROPPED_PINGS) {
        send_ping(self, self->ping_limit);
    } else if (!alive) {
        self->ping_failed = true;
        self->ping_was_wrong = kind == OUTCOME_ANSWERED;
        /* It is most likely dying, and on a busy machine the word of that takes a while. */
        set_timer(self, kind == OUTCOME_CLOSED ? self->limit : GRACE_MICROSECONDS);
    } else if (self->checking) {
        end(self, HEALTHY);
    } else if (self->in_flight == 0) {
        check_health(self);
    }
}

/* While a case waits, a ping tells a server that ignores it from one that serves nobody. The ping
 * starts before half of the case's time is over, so its verdict comes first. */
static void watch(struct round *self)
{
    for (size_t i = 0; i < self->sent && !self->ping; i++) {
        const cc_exchange *waiting = self->sendings[i].exchange;
        if (waiting && now_microseconds() - waiting->waiting_since > self->limit / 8)
            send_ping(self, self->limit / 2);
    }
    set_timer(self, self->limit / 4);
}

static void on_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    struct round *self = context;
    if (self->ping_failed)
        end(self, STUCK);
    else if (self->checking)
        end(self, HEALTHY);
    else
        watch(self);
}

static void send_more(struct round *self);

static void on_case_done(void *context, result *answer)
{
    sending *done = context;
    struct round *self = done->round;
    answer->milliseconds = (uint32_t)((now_microseconds() - done->began_at) / 1000);
    self->order.attempts[done - self->sendings]->latest = *answer;
    *done = (sending){.answers_before = self->answers};
    self->answers += !is_doubtful(answer->kind);
    self->in_flight--;
    send_more(self);
}

static void send_more(struct round *self)
{
    round_order *order = &self->order;
    if (order->pace == PACE_BULK && self->sent &&
        now_microseconds() - self->began_at > ROUND_MICROSECONDS)
        order->count = self->sent;
    while (self->sent < order->count && !self->ping_failed && !order->server->out_of_step &&
           self->in_flight < order->width) {
        size_t i = self->sent++;
        self->in_flight++;
        self->sendings[i].round = self;
        self->sendings[i].began_at = now_microseconds();
        self->sendings[i].exchange =
            exchange_start(&(exchange_order){.server = order->server,
                                             .site = site_of(self, i),
                                             .plan = order->attempts[i]->job->plan,
                                             .limit_microseconds = self->case_limit,
                                             .onward = order->attempts[i]->job->onward,
                                             .added_microseconds = self->added_time,
                                             .is_hurried = order->mode->hurry_ms > 0,
                                             .record_size = order->mode->record_size,
                                             .on_done = on_case_done,
                                             .context = &self->sendings[i]});
    }
    if (self->in_flight == 0)
        check_health(self);
}

struct round *round_begin(const round_order *order)
{
    size_t count = order->pace == PACE_ALONE ? 1 : order->count;
    struct round *self = allocate(sizeof *self + count * sizeof(sending));
    self->order = *order;
    self->order.count = count;
    size_t chosen_ms = order->mode->timeout_ms;
    const cc_driver *calls = &order->attempts[0]->job->plan->driver->calls;
    uint64_t usual = (uint64_t)(chosen_ms ? chosen_ms : calls->timeout_ms) * 1000;
    uint64_t stretch = stretch_for_load(order), hurried = (uint64_t)order->mode->hurry_ms * 1000;
    hurried = hurried && order->pace != PACE_ALONE ? hurried : usual;
    self->limit = usual * stretch;
    self->case_limit = hurried * stretch;
    self->added_time = self->case_limit - hurried;
    self->began_at = now_microseconds();
    self->timer = evtimer_new(order->server->base, on_timer, self);
    if (order->ping && order->pace != PACE_ALONE)
        set_timer(self, self->limit / 4);
    send_more(self);
    return self;
}
