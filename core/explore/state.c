#include "explore/state.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <stdlib.h>

enum { TICK_MICROSECONDS = 100000 };

static void set_aside(search *self, size_t index, const char *reason)
{
    run_target *entry = &self->record->targets[index];
    entry->set_aside = record_text(self->record, reason);
    self->has_lost_target = self->is_cut = true;
    char *notice = format_text("%s is set aside: %s", entry->name, reason);
    if (!fleet_fault(self->order->fleet, index))
        self->audience->on_notice(notice);
    free(notice);
}

void search_check_targets(search *self)
{
    for (size_t i = 0; i < self->record->target_count; i++)
        if (!self->record->targets[i].set_aside && fleet_fault(self->order->fleet, i))
            set_aside(self, i, "it does not run");
    size_t index;
    char *complaint = self->is_cut || self->is_ending
                          ? NULL
                          : watch_complaint(&self->targets, self->kept.live, &index);
    if (complaint)
        set_aside(self, index, complaint);
    free(complaint);
}

bool search_is_out_of_time(const search *self)
{
    return self->record->search.time &&
           self->record->search.milliseconds >= self->record->search.time * 1000;
}

bool search_tick(void *context, failure *why)
{
    search *self = context;
    if (self->searching_since)
        self->record->search.milliseconds =
            (size_t)((self->seconds_before + seconds_since(self->searching_since)) * 1000);
    self->is_cut |= !self->is_ending && search_is_out_of_time(self);
    if (now_microseconds() - self->last_tick < TICK_MICROSECONDS)
        return true;
    self->last_tick = now_microseconds();
    search_check_targets(self);
    self->audience->on_progress(!self->searching_since ? "running the seeds"
                                : self->is_ending      ? "shrinking"
                                                       : "searching",
                                self->record);
    return timeline_tick(&self->history, &self->kept, false, why);
}

bool search_is_over(void *context)
{
    return ((search *)context)->is_cut;
}

bool has_results(const job *done, target_set wanted)
{
    return !(wanted & targets_with(done, OUTCOME_NONE));
}

bool search_is_whole(const search *self, const job *done, target_set wanted)
{
    return !self->is_cut && !interrupted() && has_results(done, wanted);
}

void search_be_patient(search *self, size_t milliseconds)
{
    size_t whole = self->kept.driver->calls.timeout_ms;
    size_t *patience = &self->record->search.patience_ms;
    *patience = milliseconds > *patience ? milliseconds : *patience;
    *patience = *patience < whole ? *patience : whole;
}
