#include "engine/schedule.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

enum { PATIENCE_MICROSECONDS = 100000 };

/* A further server is started for a set-up if so many lots wait for each that it has. */
enum { LOTS_WORTH_A_START = 3 };

void schedule_init(schedule *work)
{
    memset(work, 0, sizeof *work);
    pthread_mutex_init(&work->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&work->changed, &attributes);
    pthread_condattr_destroy(&attributes);
}

void schedule_destroy(schedule *work)
{
    schedule_clear(work);
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        free(work->queues[i].fault);
        list_free(&work->queues[i].holdings, NULL);
    }
    pthread_cond_destroy(&work->changed);
    pthread_mutex_destroy(&work->lock);
}

static void set_unfinished(schedule *work, size_t target_index, size_t count)
{
    uint64_t now = now_microseconds();
    if (work->queues[target_index].unfinished)
        work->queues[target_index].busy_time += now - work->queues[target_index].busy_since;
    work->queues[target_index].busy_since = now;
    work->queues[target_index].unfinished = count;
}

uint64_t schedule_busy_time(schedule *work, size_t target_index)
{
    pthread_mutex_lock(&work->lock);
    set_unfinished(work, target_index, work->queues[target_index].unfinished);
    uint64_t time = work->queues[target_index].busy_time;
    pthread_mutex_unlock(&work->lock);
    return time;
}

void schedule_add(schedule *work, lot *shared)
{
    pthread_mutex_lock(&work->lock);
    shared->pending_targets = target_set_size(shared->wanted);
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        if (!(shared->wanted & target_bit(i)))
            continue;
        list_add(&work->queues[i].lots, shared);
        set_unfinished(work, i, work->queues[i].unfinished + 1);
    }
    pthread_mutex_unlock(&work->lock);
}

/* Takes the one at `chosen`, and leaves the others in their order. */
static lot *take_out(list *lots, size_t *next, size_t chosen)
{
    if (chosen >= lots->count)
        return NULL;
    lot *taken = lots->items[chosen];
    memmove(lots->items + *next + 1, lots->items + *next, (chosen - *next) * sizeof(void *));
    if (++*next * 2 >= lots->count) {
        lots->count -= *next;
        memmove(lots->items, lots->items + *next, lots->count * sizeof(void *));
        *next = 0;
    }
    return taken;
}

lot *schedule_take(schedule *work, size_t target_index)
{
    pthread_mutex_lock(&work->lock);
    size_t *next = &work->queues[target_index].next;
    lot *taken = take_out(&work->queues[target_index].lots, next, *next);
    pthread_mutex_unlock(&work->lock);
    return taken;
}

const digest *reusable_setup(const lot *waiting)
{
    const cc_plan *plan = ((const job *)waiting->jobs.items[0])->plan;
    return !waiting->name && plan->allows_reuse ? &plan->setup.identity : NULL;
}

static bool reuses(const lot *waiting, const digest *setup)
{
    const digest *own = reusable_setup(waiting);
    return own && setup && memcmp(own, setup, sizeof *own) == 0;
}

static size_t count_holders(const list *holdings, const lot *waiting)
{
    size_t count = 0;
    for (size_t i = 0; i < holdings->count; i++) {
        const holding *each = holdings->items[i];
        count += each->holds && reuses(waiting, &each->setup);
    }
    return count;
}

static size_t first_for(const list *lots, size_t first, const digest *setup)
{
    while (first < lots->count && !reuses(lots->items[first], setup))
        first++;
    return first;
}

static size_t choose_new_setup(const list *lots, size_t first, const list *holdings)
{
    for (size_t i = first; i < lots->count; i++)
        if (count_holders(holdings, lots->items[i]) == 0)
            return i;
    size_t chosen = lots->count, longest_queue = LOTS_WORTH_A_START - 1;
    for (size_t i = 0; i < holdings->count; i++) {
        const holding *each = holdings->items[i];
        size_t earliest = first_for(lots, first, each->holds ? &each->setup : NULL), waiting = 0;
        for (size_t k = earliest; k < lots->count; k++)
            waiting += reuses(lots->items[k], &each->setup);
        size_t holders = waiting ? count_holders(holdings, lots->items[earliest]) : 0;
        if (holders && waiting / holders > longest_queue) {
            longest_queue = waiting / holders;
            chosen = earliest;
        }
    }
    return chosen;
}

lot *schedule_take_for(schedule *work, size_t target_index, const digest *held, holding *own)
{
    pthread_mutex_lock(&work->lock);
    list *lots = &work->queues[target_index].lots, *holdings = &work->queues[target_index].holdings;
    if (!own->is_listed)
        list_add(holdings, own);
    *own = (holding){.is_listed = true};
    size_t *next = &work->queues[target_index].next, chosen = first_for(lots, *next, held);
    if (chosen == lots->count)
        chosen = choose_new_setup(lots, *next, holdings);
    lot *taken = take_out(lots, next, chosen);
    const digest *setup = taken ? reusable_setup(taken) : held;
    if (setup)
        *own = (holding){.is_listed = true, .holds = true, .setup = *setup};
    pthread_mutex_unlock(&work->lock);
    return taken;
}

void schedule_release(schedule *work, job *done)
{
    pthread_mutex_lock(&work->lock);
    done->pending_targets--;
    pthread_mutex_unlock(&work->lock);
}

void schedule_finish(schedule *work, size_t target_index, lot *shared)
{
    pthread_mutex_lock(&work->lock);
    set_unfinished(work, target_index, work->queues[target_index].unfinished - 1);
    shared->pending_targets--;
    pthread_cond_signal(&work->changed);
    pthread_mutex_unlock(&work->lock);
}

void schedule_clear(schedule *work)
{
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        list_free(&work->queues[i].lots, NULL);
        work->queues[i].next = 0;
        set_unfinished(work, i, 0);
    }
}

bool schedule_await(schedule *work, const size_t *pending_targets)
{
    pthread_mutex_lock(&work->lock);
    if (*pending_targets) {
        struct timeval end = interval_of(now_microseconds() + PATIENCE_MICROSECONDS);
        pthread_cond_timedwait(&work->changed, &work->lock,
                               &(struct timespec){end.tv_sec, end.tv_usec * 1000});
    }
    bool done = *pending_targets == 0;
    pthread_mutex_unlock(&work->lock);
    return done;
}

void schedule_fail(schedule *work, size_t target_index, const failure *why)
{
    pthread_mutex_lock(&work->lock);
    failure **fault = &work->queues[target_index].fault;
    if (!*fault)
        *fault = memcpy(allocate(sizeof *why), why, sizeof *why);
    pthread_mutex_unlock(&work->lock);
}

const failure *schedule_fault(schedule *work, size_t target_index)
{
    pthread_mutex_lock(&work->lock);
    const failure *fault = work->queues[target_index].fault;
    pthread_mutex_unlock(&work->lock);
    return fault;
}
