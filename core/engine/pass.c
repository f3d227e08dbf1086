#include "engine/pass.h"

#include "base/interrupt.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_JOBS = CASES_IN_A_SERIES, BATCH_SIZE = 16 << 20, SPARE_BATCHES = 2 };

/* The lot of all cases that may share a server. It is told from a driver's lot by its address. */
static const char MIXED[] = "mixed";

typedef struct batch {
    struct batch *next;
    list jobs;
    list lots;
    size_t delivered, lots_done;
} batch;

typedef struct {
    fleet *fleet;
    const source *source;
    target_set with_separate_sites;
    batch *oldest, *newest;
    size_t batch_count;
    job *held;         /* the first of the next batch */
    bool source_waits; /* it had nothing, and no batch has come back since */
    bool ended;
} pass;

static void lot_free(void *done)
{
    list_free(&((lot *)done)->jobs, NULL);
    free(done);
}

static lot *lot_for(batch *filling, const cc_plan *plan, const char *name)
{
    for (size_t i = 0; name && i < filling->lots.count; i++) {
        lot *known = filling->lots.items[i];
        if (known->name && known->driver == plan->driver &&
            (known->name == MIXED) == (name == MIXED) && strcmp(known->name, name) == 0)
            return known;
    }
    lot *added = allocate(sizeof *added);
    *added = (lot){.name = name, .driver = plan->driver};
    list_add(&filling->lots, added);
    return added;
}

static void add_to_lot(batch *filling, job *next, const char *name, target_set wanted)
{
    if (!wanted)
        return;
    lot *shared = lot_for(filling, next->plan, name);
    list_add(&shared->jobs, next);
    shared->wanted |= wanted;
}

static target_set working_targets(fleet *targets)
{
    target_set working = 0;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->members[i].runners.count && !fleet_fault(targets, i))
            working |= target_bit(i);
    return working;
}

static target_set with_separate_sites(const fleet *targets)
{
    target_set found = 0;
    for (size_t i = 0; i < targets->count; i++)
        if (json_has_text(json_object_get(targets->members[i].target->description, "features"),
                          "separate_sites"))
            found |= target_bit(i);
    return found;
}

/* Where sites cannot meet, the driver's names for lots need not keep cases apart. */
static void sort_into_lots(const pass *self, batch *filling, job *next)
{
    const char *name = self->fleet->schedule.mode.isolate ? NULL : next->plan->lot_name;
    target_set mixing = name && !next->plan->setup.settings ? self->with_separate_sites : 0;
    add_to_lot(filling, next, name, next->wanted & ~mixing);
    add_to_lot(filling, next, MIXED, next->wanted & mixing);
}

static bool fill_batch(pass *self, batch *filling, failure *why)
{
    target_set working = working_targets(self->fleet);
    unsigned series = 0;
    for (size_t size = 0; filling->jobs.count < BATCH_JOBS && size < BATCH_SIZE;) {
        if (!self->held && !self->source->next(self->source->context, &self->held, why))
            return false;
        job *next = self->held;
        self->source_waits = !next;
        /* Rewrite numbers come round again in the next series. */
        if (!next || (series && next->plan->series && next->plan->series != series))
            break;
        self->held = NULL;
        series = series ? series : next->plan->series;
        next->index = filling->jobs.count;
        list_add(&filling->jobs, next);
        size += plan_footprint(next->plan);
        next->wanted &= working;
        next->pending_targets = target_set_size(next->wanted);
        sort_into_lots(self, filling, next);
    }
    return true;
}

static bool add_batch(pass *self, failure *why)
{
    batch *filling = allocate(sizeof *filling);
    bool filled = fill_batch(self, filling, why);
    if (!filling->jobs.count) {
        free(filling);
        return filled;
    }
    *(self->oldest ? &self->newest->next : &self->oldest) = filling;
    self->newest = filling;
    self->batch_count++;
    for (size_t i = 0; filled && i < filling->lots.count; i++)
        schedule_add(&self->fleet->schedule, filling->lots.items[i]);
    fleet_wake(self->fleet);
    return filled;
}

static void drop_oldest(pass *self)
{
    batch *done = self->oldest;
    self->oldest = done->next;
    self->batch_count--;
    self->source_waits = false;
    list_free(&done->jobs, self->source->keeps_jobs ? NULL : job_free);
    list_free(&done->lots, lot_free);
    free(done);
}

static size_t most_containers(const fleet *targets)
{
    size_t most = 1;
    for (size_t i = 0; i < targets->count; i++)
        if (targets->members[i].containers.count > most)
            most = targets->members[i].containers.count;
    return most;
}

static bool deliver_next(pass *self, failure *why)
{
    job *finished = self->oldest->jobs.items[self->oldest->delivered++];
    return !self->source->take || self->source->take(self->source->context, finished, why);
}

static bool ask_for_more(pass *self, failure *why)
{
    bool more = false;
    const source *cases = self->source;
    bool asked = !cases->caught_up || cases->caught_up(cases->context, &more, why);
    self->source_waits = false;
    self->ended = !more;
    return asked;
}

static bool advance(pass *self, size_t window, failure *why)
{
    if (!self->source_waits && self->batch_count < window)
        return add_batch(self, why);
    batch *oldest = self->oldest;
    if (!oldest)
        return ask_for_more(self, why);
    schedule *work = &self->fleet->schedule;
    if (oldest->delivered < oldest->jobs.count) {
        const job *next = oldest->jobs.items[oldest->delivered];
        if (schedule_await(work, &next->pending_targets))
            return deliver_next(self, why);
    } else if (oldest->lots_done < oldest->lots.count) {
        const lot *next = oldest->lots.items[oldest->lots_done];
        oldest->lots_done += schedule_await(work, &next->pending_targets);
    } else {
        drop_oldest(self);
    }
    return !self->source->tick || self->source->tick(self->source->context, why);
}

bool pass_run(fleet *targets, run_mode mode, const source *cases, failure *why)
{
    pass self = {
        .fleet = targets, .source = cases, .with_separate_sites = with_separate_sites(targets)};
    targets->schedule.mode = mode;
    size_t window = most_containers(targets) + SPARE_BATCHES;
    fleet_start(targets);
    bool good = true;
    while (good && !self.ended && !interrupted() &&
           !(cases->is_over && cases->is_over(cases->context)))
        good = advance(&self, window, why);
    fleet_stop(targets);
    for (; self.oldest; drop_oldest(&self))
        while (good && self.oldest->delivered < self.oldest->jobs.count)
            good = deliver_next(&self, why);
    if (self.held && cases->is_over && good)
        good = cases->take(cases->context, self.held, why);
    if (!cases->keeps_jobs)
        job_free(self.held);
    return good;
}

static bool next_of_list(void *context, job **out, failure *why)
{
    (void)why;
    list *rest = context;
    *out = rest->count ? *rest->items++ : NULL;
    rest->count -= rest->count > 0;
    return true;
}

void pass_run_list(fleet *targets, run_mode mode, const list *jobs)
{
    list rest = *jobs;
    failure never;
    if (!pass_run(targets, mode, &(source){next_of_list, .context = &rest, .keeps_jobs = true},
                  &never))
        abort();
}
