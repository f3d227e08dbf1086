#include "engine/fleet.h"

#include "base/doorbell.h"
#include "base/interrupt.h"
#include "engine/guard.h"
#include "engine/runner.h"
#include "target/descriptors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct worker {
    pthread_t thread;
    struct event_base *base;
    doorbell bell;
    atomic_bool stopping;
    list runners;
};

static void on_doorbell(void *context)
{
    struct worker *self = context;
    if (self->stopping)
        event_base_loopbreak(self->base);
    for (size_t i = 0; i < self->runners.count; i++)
        runner_wake(self->runners.items[i]);
}

static void *work(void *context)
{
    struct worker *self = context;
    guard_thread();
    event_base_dispatch(self->base);
    for (size_t i = 0; i < self->runners.count; i++)
        runner_halt(self->runners.items[i]);
    return NULL;
}

static bool worker_init(struct worker *self, failure *why)
{
    /* Without cached time, a deadline set after a slow step would already be partly spent. */
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_NO_CACHE_TIME);
    self->base = event_base_new_with_config(config);
    event_config_free(config);
    return self->base ? doorbell_open(&self->bell, self->base, on_doorbell, self, why)
                      : setup_failed(why, "cannot set up an event loop: %s", strerror(errno));
}

static void provide_images(fleet *targets, image_store *images)
{
    for (size_t i = 0; i < targets->count && !interrupted(); i++) {
        if (targets->members[i].target->kind != TARGET_CONTAINER)
            continue;
        failure why;
        const char *id = image_provide(images, targets->members[i].target, &why);
        if (id) {
            targets->members[i].image = copy_text(id);
        } else {
            failure_prefix(&why, "its image did not build: ");
            schedule_fail(&targets->schedule, i, &why);
        }
    }
}

static void launch_containers(fleet *targets, size_t index, size_t copies)
{
    fleet_member *member = &targets->members[index];
    if (member->target->kind == TARGET_CONTAINER && !member->image)
        return;
    while (member->containers.count < (member->target->kind == TARGET_ADDRESS ? 1 : copies)) {
        failure why;
        container *box = container_launch(member->target, member->image, &why);
        if (!box) {
            schedule_fail(&targets->schedule, index, &why);
            return;
        }
        list_add(&member->containers, box);
    }
}

static void add_runners(fleet *targets, size_t index, size_t *next_worker)
{
    fleet_member *member = &targets->members[index];
    for (size_t i = 0; i < member->containers.count; i++) {
        container *box = member->containers.items[i];
        failure why;
        struct worker *thread = &targets->workers[*next_worker];
        porter *via = container_await(box, &why) ? porter_new(box, thread->base, &why) : NULL;
        if (!via) {
            schedule_fail(&targets->schedule, index, &why);
            continue;
        }
        list_add(&member->porters, via);
        if (!member->version && box->version)
            member->version = copy_text(box->version);
        *next_worker = *next_worker + 1 < targets->worker_count ? *next_worker + 1 : 0;
        for (size_t slot = 0; slot < member->target->parallel; slot++) {
            runner *added = runner_new(&targets->schedule, index, via, member->driver);
            list_add(&member->runners, added);
            list_add(&thread->runners, added);
        }
    }
}

fleet *fleet_open(const list *described, const list *drivers, size_t threads, size_t copies,
                  image_store *images, failure *why)
{
    if (described->count > MAX_TARGETS) {
        failure_set(why, STATUS_BAD_INPUT, "more than the limit of %d targets", MAX_TARGETS);
        return NULL;
    }
    if (!descriptors_share(described, copies, threads, why) ||
        !images_look_up(images, described, why))
        return NULL;
    fleet *targets = allocate(sizeof *targets);
    schedule_init(&targets->schedule);
    for (; targets->count < described->count; targets->count++) {
        fleet_member *member = &targets->members[targets->count];
        member->target = described->items[targets->count];
        member->driver = driver_named(drivers, member->target->driver_name, why);
        if (!member->driver) {
            fleet_close(targets);
            return NULL;
        }
    }
    size_t containers = targets->count * copies, next_worker = 0;
    targets->worker_count = containers && containers < threads ? containers : threads;
    targets->workers = allocate(targets->worker_count * sizeof(struct worker));
    for (size_t i = 0; i < targets->worker_count; i++) {
        if (!worker_init(&targets->workers[i], why)) {
            fleet_close(targets);
            return NULL;
        }
    }

    provide_images(targets, images);
    for (size_t i = 0; i < targets->count && !interrupted(); i++)
        launch_containers(targets, i, copies);
    for (size_t i = 0; i < targets->count; i++)
        add_runners(targets, i, &next_worker);
    return targets;
}

void fleet_dismiss(fleet *targets)
{
    for (size_t i = 0; targets && i < targets->count; i++) {
        fleet_member *member = &targets->members[i];
        for (size_t k = 0; k < member->porters.count; k++)
            porter_stop(member->porters.items[k]);
        for (size_t k = 0; k < member->containers.count; k++)
            container_hang_up(member->containers.items[k]);
    }
}

void fleet_close(fleet *targets)
{
    if (!targets)
        return;
    fleet_dismiss(targets);
    for (size_t i = 0; i < targets->count; i++) {
        fleet_member *member = &targets->members[i];
        for (size_t k = 0; k < member->runners.count; k++)
            runner_free(member->runners.items[k]);
        for (size_t k = 0; k < member->porters.count; k++)
            porter_free(member->porters.items[k]);
        for (size_t k = 0; k < member->containers.count; k++)
            container_free(member->containers.items[k]);
        list_free(&member->runners, NULL);
        list_free(&member->porters, NULL);
        list_free(&member->containers, NULL);
        free(member->image);
        free(member->version);
    }
    for (size_t i = 0; i < targets->worker_count; i++) {
        struct worker *thread = &targets->workers[i];
        doorbell_close(&thread->bell);
        if (thread->base)
            event_base_free(thread->base);
        list_free(&thread->runners, NULL);
    }
    free(targets->workers);
    schedule_destroy(&targets->schedule);
    free(targets);
}

const failure *fleet_fault(fleet *targets, size_t index)
{
    return schedule_fault(&targets->schedule, index);
}

bool fleet_check(fleet *targets, failure *why)
{
    if (interrupted()) {
        failure_set(why, STATUS_INTERRUPTED, "interrupted");
        return false;
    }
    for (size_t i = 0; i < targets->count; i++)
        if (fleet_fault(targets, i))
            return setup_failed(why, "the target %s: %s", targets->members[i].target->name,
                                fleet_fault(targets, i)->message);
    return true;
}

void fleet_start(fleet *targets)
{
    for (size_t i = 0; i < targets->worker_count; i++) {
        targets->workers[i].stopping = false;
        if (pthread_create(&targets->workers[i].thread, NULL, work, &targets->workers[i]) != 0) {
            fputs("cornercase: cannot start a thread; try fewer --jobs\n", stderr);
            _exit(STATUS_SETUP);
        }
    }
}

void fleet_wake(fleet *targets)
{
    for (size_t i = 0; i < targets->worker_count; i++)
        doorbell_ring(&targets->workers[i].bell);
}

void fleet_stop(fleet *targets)
{
    for (size_t i = 0; i < targets->worker_count; i++)
        targets->workers[i].stopping = true;
    fleet_wake(targets);
    for (size_t i = 0; i < targets->worker_count; i++)
        pthread_join(targets->workers[i].thread, NULL);
    schedule_clear(&targets->schedule);
}

server *fleet_server(const fleet *targets, size_t index)
{
    const list *runners = &targets->members[index].runners;
    for (size_t i = 0; i < runners->count; i++)
        if (runner_server(runners->items[i]))
            return runner_server(runners->items[i]);
    return NULL;
}

const char *fleet_log(const fleet *targets, size_t index)
{
    const server *latest = fleet_server(targets, index);
    return latest ? buffer_text(&latest->log.tail) : "";
}

void fleet_hold(fleet *targets, void (*on_log)(const char *text, size_t size))
{
    const server *held = fleet_server(targets, 0);
    for (size_t shown = held ? held->log.total_size : 0; held && !interrupted();) {
        event_base_loopexit(held->base, &(struct timeval){.tv_usec = 100000});
        event_base_dispatch(held->base);
        const buffer *tail = &held->log.tail;
        size_t fresh = held->log.total_size - shown;
        fresh = fresh < tail->size ? fresh : tail->size;
        on_log(buffer_text(tail) + tail->size - fresh, fresh);
        shown = held->log.total_size;
    }
}
