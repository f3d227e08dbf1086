#include "engine/agenda.h"

#include <stdlib.h>

task *agenda_task(const agenda *self)
{
    return self->tasks.count ? self->tasks.items[self->tasks.count - 1] : NULL;
}

static task *add_task(agenda *self, pace speed, list attempts)
{
    task *added = allocate(sizeof *added);
    *added = (task){.pace = speed, .attempts = attempts};
    list_add(&self->tasks, added);
    return added;
}

void agenda_push(agenda *self, pace speed, list attempts)
{
    if (attempts.count)
        add_task(self, speed, attempts);
}

static void task_free(void *done)
{
    list_free(&((task *)done)->attempts, NULL);
    free(done);
}

void agenda_commit(agenda *self, attempt *done)
{
    const cc_plan *plan = done->job->plan;
    result_merge(plan->driver->observation_schema, plan->expect,
                 &done->job->results[self->target_index], &done->latest);
    done->released = self->runs_left == 0;
    if (done->released)
        schedule_release(self->schedule, done->job);
}

void agenda_fail(agenda *self, const failure *why)
{
    schedule_fail(self->schedule, self->target_index, why);
    list_free(&self->tasks, task_free);
    self->runs_left = 0;
}

/* Why a server that is already running cannot take the case; or NULL. */
static const char *lack_of_setup(const agenda *self, const cc_plan *plan)
{
    if (self->target->kind != TARGET_ADDRESS || !plan_has_setup(plan))
        return NULL;
    if (self->schedule->mode.proving ||
        !json_is_true(json_object_get(self->target->description, "has_setup")))
        return "the case has a set-up, which a running server cannot be given";
    return plan->rewritten ? "the server has the set-up only as written; use --isolate" : NULL;
}

/* If not, its latest result says why. */
static bool is_supported(const agenda *self, attempt *next)
{
    const cc_plan *plan = next->job->plan;
    const char *lack = lack_of_setup(self, plan);
    const char *setting = target_lacks_setting(self->target, plan->setup.settings);
    const char *feature = target_lacks_feature(self->target, plan->assumes);
    if (feature) {
        char *reason = format_text("its description says that it lacks \"%s\"", feature);
        result_set(&next->latest, OUTCOME_UNSUPPORTED, "reason", reason);
        free(reason);
    } else if (setting) {
        char *reason = format_text("its description has no \"%s\" in case_settings", setting);
        result_set(&next->latest, OUTCOME_UNSUPPORTED, "reason", reason);
        free(reason);
    } else if (lack) {
        result_set(&next->latest, OUTCOME_UNSUPPORTED, "reason", lack);
    } else if (!target_has_features(self->target, plan->needs)) {
        char *needs = json_canonical(plan->needs);
        result_set(&next->latest, OUTCOME_UNSUPPORTED, "needs", needs);
        free(needs);
    }
    return next->latest.kind == OUTCOME_NONE;
}

static void begin_run(agenda *self)
{
    const run_mode *mode = &self->schedule->mode;
    list attempts = {0};
    for (size_t i = 0; i < self->lot->jobs.count; i++) {
        attempt *next = &self->attempts[i];
        result_free(&next->latest);
        *next = (attempt){.job = self->lot->jobs.items[i]};
        if (!(next->job->wanted & target_bit(self->target_index)))
            continue;
        next->past.previous = next->job->results[self->target_index].kind;
        if (is_supported(self, next))
            list_add(&attempts, next);
        else
            agenda_commit(self, next);
    }
    bool alone = !self->lot->name || mode->confirm;
    add_task(self, alone ? PACE_ALONE : PACE_BULK, attempts)->wants_restart =
        (alone && !self->reuses) || mode->repeat > 1;
}

static void forget_lot(agenda *self)
{
    for (size_t i = 0; self->lot && i < self->lot->jobs.count; i++)
        result_free(&self->attempts[i].latest);
    free(self->attempts);
    list_free(&self->tasks, task_free);
    self->attempts = NULL;
    self->lot = NULL;
    self->runs_left = 0;
}

/* A target that is out of the run leaves jobs with no result. */
static void finish_lot(agenda *self)
{
    lot *finished = self->lot;
    for (size_t i = 0; i < finished->jobs.count; i++) {
        job *next = finished->jobs.items[i];
        if ((next->wanted & target_bit(self->target_index)) && !self->attempts[i].released)
            schedule_release(self->schedule, next);
    }
    forget_lot(self);
    schedule_finish(self->schedule, self->target_index, finished);
}

static bool may_reuse_servers(const agenda *self)
{
    const run_mode *mode = &self->schedule->mode;
    return !mode->isolate && !mode->confirm && mode->repeat <= 1 &&
           json_has_text(json_object_get(self->target->description, "features"), "reuse");
}

static bool take_lot(agenda *self, const layout *running)
{
    if (self->lot)
        finish_lot(self);
    bool may_reuse = may_reuse_servers(self);
    self->lot =
        may_reuse ? schedule_take_for(self->schedule, self->target_index,
                                      running ? &running->sites[0].identity : NULL, &self->holding)
                  : schedule_take(self->schedule, self->target_index);
    if (!self->lot)
        return false;
    self->reuses = may_reuse && reusable_setup(self->lot);
    const run_mode *mode = &self->schedule->mode;
    self->attempts = allocate(self->lot->jobs.count * sizeof(attempt));
    self->runs_left = mode->confirm ? self->target->confirmations : mode->repeat ? mode->repeat : 1;
    if (schedule_fault(self->schedule, self->target_index))
        self->runs_left = 0;
    return true;
}

task *agenda_advance(agenda *self, const layout *running)
{
    for (;;) {
        task *current = agenda_task(self);
        if (current && current->first < current->attempts.count)
            return current;
        if (current) {
            task_free(current);
            self->tasks.count--;
        } else if (self->runs_left) {
            self->runs_left--;
            begin_run(self);
        } else if (!take_lot(self, running)) {
            return NULL;
        }
    }
}

void agenda_drop(agenda *self)
{
    for (size_t i = 0; self->lot && i < self->lot->jobs.count; i++)
        if (self->attempts[i].latest.kind == OUTCOME_ANSWERED)
            agenda_commit(self, &self->attempts[i]);
    forget_lot(self);
}
