#include "target/porter.h"

#include "base/doorbell.h"
#include "base/memory.h"
#include "target/sockets.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct errand {
    struct errand *next;
    bool revives;
    list requests;
    errand_taker take;
    void *context;
    /* Set by the porter's thread. */
    message reply;
    bool succeeded, lost;
    failure why;
} errand;

struct errands {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t given;
    errand *first, *last; /* those before `undone` are waiting to be reported */
    errand *undone;
    bool stopped;
    bool reviving; /* the loop's alone */
    doorbell bell;
};

static void run_errand(container *box, errand *next)
{
    next->succeeded = !next->revives || container_revive(box, &next->why);
    for (size_t i = 0; next->succeeded && i < next->requests.count; i++) {
        message_free(&next->reply);
        next->succeeded = container_ask(box, next->requests.items[i], &next->reply, &next->why);
    }
    next->lost = box->link < 0;
}

static void *work(void *context)
{
    porter *self = context;
    struct errands *all = self->errands;
    pthread_mutex_lock(&all->lock);
    while (!all->stopped) {
        errand *next = all->undone;
        if (!next) {
            pthread_cond_wait(&all->given, &all->lock);
            continue;
        }
        pthread_mutex_unlock(&all->lock);
        run_errand(self->box, next);
        pthread_mutex_lock(&all->lock);
        all->undone = next->next;
        doorbell_ring(&all->bell);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

/* The requests' descriptors stay open until now, so that an errand's failure is known before
 * anyone sees them close. */
static void errand_free(errand *done)
{
    list_free(&done->requests, request_free);
    message_free(&done->reply);
    free(done);
}

static errand *take_finished(struct errands *all)
{
    pthread_mutex_lock(&all->lock);
    errand *finished = all->first != all->undone ? all->first : NULL;
    if (finished)
        all->first = finished->next;
    pthread_mutex_unlock(&all->lock);
    return finished;
}

static void report_errands(void *context)
{
    porter *self = context;
    for (errand *finished; (finished = take_finished(self->errands)); errand_free(finished)) {
        if (finished->lost != self->lost) {
            self->generation++;
            sockets_drop_spares(self);
        }
        self->lost = finished->lost;
        self->errands->reviving &= !finished->revives;
        if (finished->take)
            finished->take(finished->context, &finished->reply,
                           finished->succeeded ? NULL : &finished->why);
    }
}

static void add_errand(struct errands *all, bool revives, list requests, errand_taker take,
                       void *context)
{
    errand *added = allocate(sizeof *added);
    added->revives = revives;
    added->requests = requests;
    added->take = take;
    added->context = context;
    pthread_mutex_lock(&all->lock);
    *(all->first ? &all->last->next : &all->first) = added;
    all->last = added;
    all->undone = all->undone ? all->undone : added;
    pthread_mutex_unlock(&all->lock);
    pthread_cond_signal(&all->given);
}

void porter_ask_all(porter *self, list requests, errand_taker take, void *context)
{
    add_errand(self->errands, false, requests, take, context);
}

void porter_ask(porter *self, message *request, errand_taker take, void *context)
{
    list requests = {0};
    list_add(&requests, request);
    porter_ask_all(self, requests, take, context);
}

void porter_revive(porter *self, errand_taker take, void *context)
{
    /* A second revival could run after the loop has heard of the first, and reads the box again. */
    add_errand(self->errands, !self->errands->reviving, (list){0}, take, context);
    self->errands->reviving = true;
}

void porter_forget(porter *self, const void *context)
{
    for (errand *next = self->errands->first; next; next = next->next)
        if (next->context == context)
            next->take = NULL;
}

porter *porter_new(container *box, struct event_base *base, failure *why)
{
    porter *self = allocate(sizeof *self);
    struct errands *all = self->errands = allocate(sizeof *all);
    self->box = box;
    self->base = base;
    self->generation = 1;
    pthread_mutex_init(&all->lock, NULL);
    pthread_cond_init(&all->given, NULL);
    if (doorbell_open(&all->bell, base, report_errands, self, why)) {
        int error = pthread_create(&all->thread, NULL, work, self);
        if (!error)
            return self;
        failure_set(why, STATUS_SETUP, "cannot start a thread: %s", strerror(error));
    }
    all->stopped = true;
    porter_free(self);
    return NULL;
}

void porter_stop(porter *self)
{
    struct errands *all = self->errands;
    if (all->stopped)
        return;
    pthread_mutex_lock(&all->lock);
    all->stopped = true;
    pthread_mutex_unlock(&all->lock);
    self->box->dismissed = true;
    pthread_cond_signal(&all->given);
    pthread_join(all->thread, NULL);
}

void porter_free(porter *self)
{
    porter_stop(self);
    struct errands *all = self->errands;
    for (errand *next = all->first, *after; next; next = after) {
        after = next->next;
        errand_free(next);
    }
    sockets_drop_spares(self);
    doorbell_close(&all->bell);
    pthread_cond_destroy(&all->given);
    pthread_mutex_destroy(&all->lock);
    free(all);
    free(self);
}
