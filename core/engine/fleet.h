/* The targets of a run, up in their containers, and the threads that drive them. */
#ifndef ENGINE_FLEET_H
#define ENGINE_FLEET_H

#include "engine/schedule.h"
#include "target/container.h"
#include "target/image.h"

typedef struct {
    const target *target;
    const driver *driver;
    char *image;   /* its id; NULL if it has none */
    char *version; /* or NULL */
    list containers;
    list porters; /* of those that have started */
    list runners;
} fleet_member;

typedef struct {
    fleet_member members[MAX_TARGETS];
    size_t count;
    schedule schedule;
    struct worker *workers;
    size_t worker_count;
} fleet;

/* Builds images and starts `copies` containers of each target. A target that fails is left out of
 * every pass, with its reason in fleet_fault(). NULL if no container could ever start. */
MUST_CHECK fleet *fleet_open(const list *targets, const list *drivers, size_t threads,
                             size_t copies, image_store *images, failure *why);
/* Tells the containers to end. Their removal takes a while, which fleet_close() waits out. */
void fleet_dismiss(fleet *targets);
void fleet_close(fleet *targets);
const failure *fleet_fault(fleet *targets, size_t index);
/* Fails after an interrupt, or if any target is out of the run. */
MUST_CHECK bool fleet_check(fleet *targets, failure *why);

/* Starts and stops the threads, for pass.c. */
void fleet_start(fleet *targets);
void fleet_wake(fleet *targets);
void fleet_stop(fleet *targets);

/* Keeps the first target's server up after a pass, handing over its log, until an interrupt. */
void fleet_hold(fleet *targets, void (*on_log)(const char *text, size_t size));
/* Between passes: one of a target's servers, or NULL; and the end of its log. */
struct server *fleet_server(const fleet *targets, size_t index);
const char *fleet_log(const fleet *targets, size_t index);

#endif
