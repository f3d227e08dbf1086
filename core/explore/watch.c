#include "explore/watch.h"

#include "base/clock.h"

/* docs/explore.md states these. */
enum {
    LEAST_BUSY_MICROSECONDS = 5000000,
    STRETCH_MICROSECONDS = 30000000,
    BEARABLE_MICROSECONDS_A_CASE = 2000,
    SLOWER_THAN_MOST = 5,
    SLOWER_THAN_THE_OTHER = 20,
    EXCUSE_OF_A_SUSPECT = 5,
    LEAST_CRASHES = 10,
    BEARABLE_CRASHES_ONE_IN = 200,
    LEAST_CHANGES = 8,
    BEARABLE_CHANGES_ONE_IN = 10
};

void watch_skip(watch *self)
{
    for (size_t i = 0; i < self->fleet->count; i++)
        self->counted[i] = schedule_busy_time(&self->fleet->schedule, i);
}

/* A stretch ends only here, where all targets get work again. */
void watch_sending(watch *self, target_set alone)
{
    if (now_microseconds() - self->since > STRETCH_MICROSECONDS) {
        for (size_t i = 0; i < MAX_TARGETS; i++)
            self->busy[i] /= 2;
        self->sent /= 2;
        self->burdened = self->lately_burdened;
        self->lately_burdened = 0;
        self->since = now_microseconds();
    }
    self->burdened |= alone;
    self->lately_burdened |= alone;
    self->sent++;
}

void watch_answers(watch *self, const job *done)
{
    self->answered++;
    for (size_t i = 0; i < done->target_count; i++) {
        self->crashes[i] += done->results[i].kind == OUTCOME_CRASHED;
        self->waited_ms[i] += done->results[i].milliseconds;
    }
}

size_t watch_pace(const watch *self, target_set live)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < self->fleet->count; i++) {
        uint64_t own = self->waited_ms[i] / self->fleet->members[i].target->concurrency;
        longest = live & target_bit(i) && own > longest ? own : longest;
    }
    return (size_t)(self->answered * 1000 / (longest + 1));
}

void watch_repeat(watch *self, target_set changed)
{
    self->repeated++;
    for (size_t i = 0; i < MAX_TARGETS; i++)
        self->changes[i] += (changed & target_bit(i)) != 0;
}

/* The time of the middle one of the others; of two, the quicker. */
static uint64_t usual_time(const uint64_t *busy, target_set others)
{
    uint64_t usual = UINT64_MAX;
    for (size_t i = 0; i < MAX_TARGETS; i++) {
        size_t as_quick = 0;
        for (size_t k = 0; others & target_bit(i) && k < MAX_TARGETS; k++)
            as_quick += others & target_bit(k) && busy[k] <= busy[i];
        if (2 * as_quick >= target_set_size(others) && busy[i] < usual)
            usual = busy[i];
    }
    return usual;
}

static char *complaint_of(const watch *self, size_t index, target_set live)
{
    const uint64_t *busy = self->busy;
    size_t crashes = self->crashes[index], changes = self->changes[index];
    if (crashes >= LEAST_CRASHES && crashes * BEARABLE_CRASHES_ONE_IN > self->answered)
        return format_text("it crashed on %zu of %zu cases", crashes, self->answered);
    if (changes >= LEAST_CHANGES && changes * BEARABLE_CHANGES_ONE_IN > self->repeated)
        return format_text("it is flaky: it answered %zu of %zu cases otherwise the second time",
                           changes, self->repeated);
    if (busy[index] < LEAST_BUSY_MICROSECONDS ||
        busy[index] < self->sent * BEARABLE_MICROSECONDS_A_CASE)
        return NULL;
    target_set others = live & ~target_bit(index);
    uint64_t times = busy[index] / (usual_time(busy, others) + 1);
    /* Shrinking sends a suspect just the cases on which it is likely to wait. */
    size_t excuse = self->burdened & target_bit(index) ? EXCUSE_OF_A_SUSPECT : 1;
    if (times < excuse * (target_set_size(others) > 1 ? SLOWER_THAN_MOST : SLOWER_THAN_THE_OTHER))
        return NULL;
    return format_text("it is slow%s: it took at least %zu times as long as the others",
                       crashes ? " and crashes" : "", (size_t)times);
}

char *watch_complaint(watch *self, target_set live, size_t *target_index)
{
    for (size_t i = 0; i < self->fleet->count; i++) {
        uint64_t total = schedule_busy_time(&self->fleet->schedule, i);
        self->busy[i] += total - self->counted[i];
        self->counted[i] = total;
    }
    for (size_t i = 0; target_set_size(live) > 1 && i < self->fleet->count; i++) {
        char *complaint = live & target_bit(i) ? complaint_of(self, i, live) : NULL;
        *target_index = i;
        if (complaint)
            return complaint;
    }
    return NULL;
}
