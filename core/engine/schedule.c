#include "engine/schedule.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

enum { PATIENCE_MICROSECONDS = 100000 };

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
    for (size_t i = 0; i < MAX_TARGETS; i++)
        free(work->queues[i].fault);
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

static size_t choose_new_setup(const list *lots, size_t first, target_set asking)
{
    size_t chosen = first;
    while (chosen < lots->count && (((lot *)lots->items[chosen])->spoken_for & asking))
        chosen++;
    if (chosen == lots->count)
        return first;
    const digest *setup = reusable_setup(lots->items[chosen]);
    for (size_t i = chosen; setup && i < lots->count; i++)
        if (reuses(lots->items[i], setup))
            ((lot *)lots->items[i])->spoken_for |= asking;
    return chosen;
}

lot *schedule_take_for(schedule *work, size_t target_index, const digest *held)
{
    pthread_mutex_lock(&work->lock);
    list *lots = &work->queues[target_index].lots;
    size_t *next = &work->queues[target_index].next, chosen = *next;
    while (chosen < lots->count && !reuses(lots->items[chosen], held))
        chosen++;
    if (chosen == lots->count)
        chosen = choose_new_setup(lots, *next, target_bit(target_index));
    lot *taken = take_out(lots, next, chosen);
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
