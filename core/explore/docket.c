#include "explore/docket.h"

#include "base/text.h"
#include "case/test_case.h"
#include "explore/marks.h"
#include "explore/mutator.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SLOTS = 4096, SHORT_REST = 4, LONGEST_REST = 10, MARK_SIZE = 64 };

/* The first target stands for them all. */
static char *key_of(const deed *done, const char *about)
{
    return format_text("%" PRIx64 " %d %s", done->key, __builtin_ctzll(done->targets), about);
}

static bool was_pursued(const docket *self, const deed *done, const char *about)
{
    char *key = key_of(done, about);
    bool pursued = json_object_get(self->pursued, key);
    free(key);
    return pursued;
}

static void set_pursued(docket *self, const deed *done, const char *about)
{
    char *key = key_of(done, about);
    self->pursued = self->pursued ? self->pursued : json_object();
    if (!json_object_get(self->pursued, key))
        json_object_set_new(self->pursued, key, json_integer(0));
    free(key);
}

static size_t add_misses(docket *self, const deed *done, size_t more)
{
    char *key = key_of(done, "");
    json_t *count = json_object_get(self->pursued, key);
    free(key);
    json_integer_set(count, json_integer_value(count) + (json_int_t)more);
    return (size_t)json_integer_value(count);
}

static slot *slot_for(docket *self, const deed *done, json_t *marks)
{
    const json_t *first = json_object_iter_value(json_object_iter(marks));
    char *key = key_of(done, json_text_at(first, "subject", ""));
    json_int_t index = json_integer_at(self->slot_by_key, key, -1);
    if (index < 0 && (self->slots.count < MOST_SLOTS || !was_pursued(self, done, ""))) {
        slot *added = allocate(sizeof *added);
        index = (json_int_t)(added->order = self->slots.count);
        self->slot_by_key = self->slot_by_key ? self->slot_by_key : json_object();
        json_object_set_new(self->slot_by_key, key, json_integer(index));
        list_add(&self->slots, added);
    }
    free(key);
    return index < 0 ? NULL : self->slots.items[index];
}

static void vacate(slot *seat)
{
    json_decref(seat->faulty);
    free(seat->change);
    seat->faulty = NULL;
    seat->change = NULL;
}

static void offer(docket *self, const deed *done, json_t *input, json_t *marks, size_t parent,
                  bool costs_starts)
{
    size_t size = json_object_size(marks) * MARK_SIZE +
                  input_weight(self->archive->driver->case_schema, input);
    char *change = marks_text(marks);
    slot *seat = was_pursued(self, done, change) ? NULL : slot_for(self, done, marks);
    if (!seat || (seat->faulty && seat->size <= size)) {
        free(change);
        return;
    }
    vacate(seat);
    seat->faulty = json_incref(input);
    seat->done = *done;
    seat->parent = parent;
    seat->size = size;
    seat->is_compound = json_object_size(marks) > 1;
    seat->change = change;
    seat->costs_starts = costs_starts;
}

void docket_add(docket *self, const job *done, const deeds *found, size_t parent, json_t *before,
                bool costs_starts)
{
    const archive *kept = self->archive;
    json_t *input = NULL, *marks = NULL;
    for (size_t i = 0; i < found->count; i++) {
        deed open = found->all[i];
        /* What follows from a flaw that the parent shows is that flaw again. */
        target_set wrong = corpus_at(&kept->kept, parent)->wrong;
        if (!open.is_stall)
            open.targets = open.needs_others && wrong ? 0 : open.targets & ~wrong;
        open.is_pursued &= !costs_starts || open.score >= GRAVE_SCORE;
        open.targets = open.is_pursued ? known_unexplained(&kept->explained, &open, NULL) : 0;
        if (open.targets && !input) {
            input = case_input(done->plan->test_case);
            marks = archive_marks(kept, before, input);
        }
        if ((open.targets = known_unexplained(&kept->explained, &open, marks)))
            offer(self, &open, input, marks, parent, costs_starts);
    }
    json_decref(input);
    json_decref(marks);
}

static int compare_slots(const void *a, const void *b)
{
    const slot *first = *(slot *const *)a, *second = *(slot *const *)b;
    if (first->is_first != second->is_first)
        return second->is_first - first->is_first;
    if (first->misses != second->misses)
        return first->misses < second->misses ? -1 : 1;
    /* Most of those are a known flaw beside a change that does not matter. */
    if (first->is_compound != second->is_compound)
        return first->is_compound - second->is_compound;
    if (first->attempts != second->attempts)
        return first->attempts < second->attempts ? -1 : 1;
    if (first->done.score != second->done.score)
        return second->done.score - first->done.score;
    if (first->size != second->size)
        return first->size < second->size ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

/* A target that is set aside gets one more inquiry, into what set it aside. */
static bool is_still_open(const docket *self, slot *seat)
{
    seat->is_first = !was_pursued(self, &seat->done, "");
    if (!seat->is_first || !seat->done.is_stall)
        seat->done.targets &= self->archive->live;
    seat->done.targets = known_unexplained(&self->archive->explained, &seat->done, NULL);
    return seat->done.targets;
}

void docket_list_due(docket *self, list *due)
{
    for (size_t i = 0; i < self->slots.count; i++) {
        slot *seat = self->slots.items[i];
        if (!seat->faulty || seat->is_busy || seat->rests_until > self->round)
            continue;
        seat->misses = add_misses(self, &seat->done, 0);
        if (is_still_open(self, seat))
            list_add(due, seat);
        else
            vacate(seat);
    }
    if (due->count)
        qsort(due->items, due->count, sizeof(void *), compare_slots);
}

bool docket_was_pursued(const docket *self, const deed *done)
{
    return was_pursued(self, done, "");
}

bool docket_take(docket *self, slot *seat, const json_t *parent_case)
{
    json_t *before = heritable_input(self->archive->driver, parent_case);
    json_t *marks = archive_marks(self->archive, before, seat->faulty);
    seat->is_busy = known_unexplained(&self->archive->explained, &seat->done, marks);
    json_decref(marks);
    json_decref(before);
    if (seat->is_busy) {
        set_pursued(self, &seat->done, "");
        set_pursued(self, &seat->done, seat->change);
    }
    vacate(seat);
    return seat->is_busy;
}

void docket_release(docket *self, slot *seat, bool missed)
{
    seat->is_busy = false;
    seat->attempts++;
    seat->rests_until = self->round + ((size_t)1 << (seat->attempts < LONGEST_REST ? seat->attempts
                                                                                   : LONGEST_REST));
    add_misses(self, &seat->done, missed);
}

size_t docket_give_up(docket *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->slots.count; i++) {
        slot *seat = self->slots.items[i];
        if (seat->faulty && is_still_open(self, seat) && seat->is_first) {
            set_pursued(self, &seat->done, "");
            count++;
        }
    }
    return count;
}

void docket_wake(docket *self)
{
    self->round += SHORT_REST;
}

static void slot_free(void *done)
{
    vacate(done);
    free(done);
}

void docket_free(docket *self)
{
    list_free(&self->slots, slot_free);
    json_decref(self->slot_by_key);
    json_decref(self->pursued);
    *self = (docket){.archive = self->archive};
}
