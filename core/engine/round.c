/* A round sends a task's cases, checks that the server lives, and keeps what can be trusted. */
#include "engine/runner.h"

#include "base/clock.h"
#include "base/process.h"

#include <stdlib.h>

/* How long a dying process may take to be reported, after its sockets have closed. */
enum { GRACE_MICROSECONDS = 250000, SHORT_GRACE_MICROSECONDS = 30000, MAX_TRIES = 4 };

/* A slow target's results are then written as they come, and not only after a whole batch. */
enum { ROUND_MICROSECONDS = 1000000 };

enum { USUAL_LOAD = 4, MOST_STRETCH = 10 };

typedef enum { HEALTHY, STUCK, DEAD } health;

static uint64_t usual_limit(const runner *self)
{
    size_t chosen = self->schedule->mode.timeout_ms;
    return (uint64_t)(chosen ? chosen : self->group->driver->calls.timeout_ms) * 1000;
}

/* A starved server looks like a silent one, so a limit that decides grows with the machine's load.
 */
static uint64_t time_limit(const runner *self, pace speed)
{
    const run_mode *mode = &self->schedule->mode;
    double load = 0;
    if (!mode->timeout_ms && (speed != PACE_BULK || mode->proving))
        getloadavg(&load, 1);
    uint64_t stretch = 1 + (uint64_t)load / (USUAL_LOAD * processor_count());
    return usual_limit(self) * (stretch < MOST_STRETCH ? stretch : MOST_STRETCH);
}

static attempt *attempt_at(const runner *self, size_t i)
{
    return self->round.task->attempts.items[i];
}

static void set_timer(runner *self, uint64_t microseconds)
{
    struct timeval wait = interval_of(microseconds);
    evtimer_add(self->round.timer, &wait);
}

/* Load, or another case, can cause these. */
static bool is_doubtful(outcome kind)
{
    return kind == OUTCOME_NONE || kind == OUTCOME_CLOSED || kind == OUTCOME_TIMEOUT ||
           kind == OUTCOME_CRASHED || kind == OUTCOME_ERROR;
}

static void try_again(attempt *doubted, bool trusted, list *into)
{
    doubted->previous = trusted ? doubted->latest.kind : OUTCOME_NONE;
    result_free(&doubted->latest);
    if (into)
        list_add(into, doubted);
}

/* Load has caused an outcome, as a full listen backlog or a connection limit does. */
static void back_off(runner *self)
{
    self->concurrency = (self->concurrency + 1) / 2;
}

static void conclude_alone(runner *self, task *current, health state)
{
    attempt *only = current->attempts.items[current->first];
    if (state == DEAD)
        result_set(&only->latest, OUTCOME_CRASHED, "log", runner_log(self));
    outcome kind = only->latest.kind;
    /* A server that had seen other cases may have been ailing already. */
    bool trusted = state == HEALTHY || self->round.server_was_fresh;
    bool stands = !is_doubtful(kind) || (trusted && kind == only->previous);
    /* Load explains a close or a time-out that does not repeat, but not a crash. */
    bool crashed_before = only->tries > 0 && only->previous == OUTCOME_CRASHED;
    if (!is_doubtful(kind) && only->previous != OUTCOME_NONE && is_doubtful(only->previous) &&
        !current->backed_off) {
        back_off(self);
        current->backed_off = true;
    }
    if (!stands && ++only->tries < MAX_TRIES) {
        try_again(only, trusted, NULL);
        return;
    }
    if (!stands || crashed_before) {
        result earlier = {.kind = only->previous};
        result_merge(&earlier, &only->latest);
        only->latest = earlier;
    }
    runner_commit(only);
    current->first++;
}

static bool all_timed_out(const task *current, size_t end)
{
    for (size_t i = current->first; i < end; i++)
        if (((attempt *)current->attempts.items[i])->latest.kind != OUTCOME_TIMEOUT)
            return false;
    return true;
}

static void conclude_many(runner *self, task *current, health state)
{
    /* A server can answer a case and then die of it. Only answers count as coming later, since
     * any number of cases can be turned away before word of the death arrives. */
    size_t recent = 2 * self->concurrency;
    /* One that answers wrongly may have done so since the round began. */
    if (self->round.ping_was_wrong)
        recent = self->round.next;
    /* While any of the retried cases gets through, they may be in one another's way. */
    bool was_quiet = current->pace == PACE_QUIET && all_timed_out(current, self->round.next);
    if (current->pace == PACE_QUIET && !was_quiet)
        back_off(self);
    list quiet = {0}, alone = {0};
    for (; current->first < self->round.next; current->first++) {
        attempt *next = current->attempts.items[current->first];
        outcome kind = next->latest.kind;
        if (state != HEALTHY &&
            (is_doubtful(kind) || next->answers_before + recent >= self->round.answers))
            try_again(next, false, &alone);
        else if (!is_doubtful(kind) || was_quiet)
            runner_commit(next);
        else
            try_again(next, true, kind == OUTCOME_TIMEOUT ? &quiet : &alone);
    }
    runner_push(self, PACE_QUIET, quiet);
    runner_push(self, PACE_ALONE, alone);
}

void round_abandon(runner *self)
{
    if (!self->round.task)
        return;
    for (size_t i = self->round.task->first; i < self->round.next; i++) {
        attempt *sent = attempt_at(self, i);
        if (sent->exchange)
            exchange_abandon(sent->exchange);
        sent->exchange = NULL;
    }
    if (self->round.ping)
        exchange_abandon(self->round.ping);
    self->round.ping = NULL;
    self->round.task = NULL;
    evtimer_del(self->round.timer);
}

static void conclude(runner *self, health state)
{
    if (server_has_crashed(self->server))
        state = DEAD;
    else if (state == HEALTHY && self->server->out_of_step)
        state = STUCK;
    task *current = self->round.task;
    round_abandon(self);
    if (current->pace == PACE_ALONE)
        conclude_alone(self, current, state);
    else
        conclude_many(self, current, state);
    self->server_spoiled |= state != HEALTHY;
    runner_wake(self);
}

void round_server_crashed(runner *self)
{
    conclude(self, DEAD);
}

static void check_health(runner *self);

static void on_ping_done(void *context, result *answer)
{
    runner *self = context;
    self->round.ping = NULL;
    bool alive = answer->kind == OUTCOME_UNSUPPORTED || result_is_usual(answer, self->ping->expect);
    self->round.ping_was_wrong = !alive && answer->kind == OUTCOME_ANSWERED;
    /* Most likely the server is dying, and on a busy machine the word of that takes a while. */
    uint64_t grace = answer->kind == OUTCOME_CLOSED ? self->round.limit : GRACE_MICROSECONDS;
    result_free(answer);
    if (!alive) {
        self->round.ping_failed = true;
        set_timer(self, grace);
    } else if (self->round.checking) {
        conclude(self, HEALTHY);
    } else if (self->round.in_flight == 0) {
        check_health(self);
    }
}

static const site *site_of(const runner *self, const attempt *next)
{
    return layout_site(&self->server->layout, &next->job->plan->setup);
}

static void send_ping(runner *self, uint64_t limit)
{
    const site *at = site_of(self, attempt_at(self, self->round.task->first));
    self->round.ping = exchange_start(
        &(exchange_order){self->server, at, self->ping, limit, 0, on_ping_done, self, 0});
}

static void check_health(runner *self)
{
    if (self->round.ping || self->round.ping_failed)
        return;
    self->round.checking = true;
    evtimer_del(self->round.timer);
    bool any_doubt = false;
    for (size_t i = self->round.task->first; i < self->round.next; i++)
        any_doubt |= is_doubtful(attempt_at(self, i)->latest.kind);
    if (self->ping)
        send_ping(self, self->round.limit);
    else
        set_timer(self, any_doubt ? SHORT_GRACE_MICROSECONDS : 0);
}

/* While a case waits, a ping tells a server that ignores it from one that serves nobody. The ping
 * starts before half of the case's time is over, so its verdict comes first. */
static void watch(runner *self)
{
    uint64_t limit = self->round.limit;
    for (size_t i = self->round.task->first; i < self->round.next && !self->round.ping; i++) {
        const cc_exchange *sent = attempt_at(self, i)->exchange;
        if (sent && now_microseconds() - sent->waiting_since > limit / 8)
            send_ping(self, limit / 2);
    }
    set_timer(self, limit / 4);
}

static void on_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    runner *self = context;
    if (self->round.ping_failed)
        conclude(self, STUCK);
    else if (self->round.checking)
        conclude(self, HEALTHY);
    else
        watch(self);
}

static void send_more(runner *self);

static void on_case_done(void *context, result *answer)
{
    attempt *done = context;
    done->exchange = NULL;
    done->latest = *answer;
    done->answers_before = done->runner->round.answers;
    done->runner->round.answers += !is_doubtful(answer->kind);
    done->runner->round.in_flight--;
    send_more(done->runner);
}

static void send_more(runner *self)
{
    if (self->round.task->pace == PACE_BULK && self->round.next > self->round.task->first &&
        now_microseconds() - self->round.began_at > ROUND_MICROSECONDS)
        self->round.end = self->round.next;
    while (self->round.next < self->round.end && !self->round.ping_failed &&
           !self->server->out_of_step && self->round.in_flight < self->concurrency) {
        attempt *next = attempt_at(self, self->round.next++);
        self->round.in_flight++;
        next->exchange = exchange_start(
            &(exchange_order){self->server, site_of(self, next), next->job->plan, self->round.limit,
                              self->schedule->mode.record_size, on_case_done, next,
                              self->round.limit - usual_limit(self)});
    }
    if (self->round.in_flight == 0)
        check_health(self);
}

void round_init(runner *self)
{
    self->concurrency = self->box->target->concurrency;
    self->round.timer = evtimer_new(self->base, on_timer, self);
}

void round_begin(runner *self)
{
    task *current = self->round.task = runner_task(self);
    self->round.next = current->first;
    self->round.end = current->pace == PACE_ALONE ? current->first + 1 : current->attempts.count;
    self->round.in_flight = self->round.answers = 0;
    self->round.limit = time_limit(self, current->pace);
    self->round.began_at = now_microseconds();
    self->round.server_was_fresh = !self->server_used;
    self->round.checking = self->round.ping_failed = self->round.ping_was_wrong = false;
    if (self->ping && current->pace != PACE_ALONE)
        set_timer(self, self->round.limit / 4);
    send_more(self);
}
