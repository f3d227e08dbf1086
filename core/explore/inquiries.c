#include "explore/inquiries.h"

#include "case/test_case.h"
#include "explore/mutator.h"

#include <stdlib.h>

enum { MOST_OPEN = 24, MOST_ROUNDS = 40 };

/* A seed is odd in some way itself, and a driver may word its rule by that. */
enum { RULE_HANDICAP = 8 * EDIT_DISTANCE };
enum { SEED_HANDICAP = 2 * EDIT_DISTANCE, MUTANT_HANDICAP = 5 * EDIT_DISTANCE };
enum { USUAL_TRIALS = 64, MOST_LATER_TRIALS = 192, FIRST_SHARE = 8 };

typedef struct {
    uint64_t input;
    deed done;
} renaming;

void inquiries_suspect(inquiries *self, const job *done, const deeds *found, size_t parent,
                       json_t *before)
{
    docket_add(&self->waiting, done, found, parent, before,
               costs_a_start(self->sender, done->plan));
}

json_t *inquiry_pair(const inquiry *one)
{
    return json_array_get(one->steps, json_array_size(one->steps) - 1);
}

/* Takes a kept case as the ordinary one if it suits, and is nearer than `distance`. */
static bool consider(archive *kept, const slot *seat, size_t index, size_t handicap,
                     size_t *distance, json_t **ordinary, failure *why)
{
    const kept_case *one = corpus_at(&kept->kept, index);
    if (!suits_as_ordinary(&seat->done, one->ordinary, one->wrong))
        return true;
    json_t *stored = corpus_read(&kept->kept, index, why);
    if (!stored)
        return false;
    json_t *input = heritable_input(kept->driver, stored);
    size_t own = change_distance(kept->driver->case_schema, input, seat->faulty) + handicap +
                 (seat->done.rule ? RULE_HANDICAP : 0);
    if (own < *distance) {
        json_decref(*ordinary);
        *ordinary = json_incref(input);
        *distance = own;
    }
    json_decref(input);
    json_decref(stored);
    return true;
}

/* What the two cases share stays as it is. So the plainer one is taken, unless it is much further.
 */
static json_t *choose_ordinary(archive *kept, const slot *seat, failure *why)
{
    json_t *ordinary = json_deep_copy(plain_most_alike(&kept->plain, seat->faulty));
    size_t distance = SIZE_MAX, root = corpus_at(&kept->kept, seat->parent)->root;
    if (!consider(kept, seat, root, SEED_HANDICAP, &distance, &ordinary, why) ||
        !consider(kept, seat, seat->parent,
                  corpus_at(&kept->kept, seat->parent)->moved ? SEED_HANDICAP : MUTANT_HANDICAP,
                  &distance, &ordinary, why)) {
        json_decref(ordinary);
        return NULL;
    }
    json_t *plain =
        plain_nearer(&kept->plain, kept->driver->case_schema, &seat->done, seat->faulty, distance);
    if (!plain)
        return ordinary;
    json_decref(ordinary);
    return json_deep_copy(plain);
}

static bool begin(inquiries *self, slot *seat, failure *why)
{
    archive *kept = self->archive;
    json_t *stored = corpus_read(&kept->kept, seat->parent, why);
    json_t *ordinary = stored ? choose_ordinary(kept, seat, why) : NULL;
    json_t *steps = json_pack("[[oo]]", ordinary, json_deep_copy(seat->faulty));
    if (steps && docket_take(&self->waiting, seat, stored)) {
        inquiry *begun = allocate(sizeof *begun);
        *begun = (inquiry){seat->done, heritable_keys(stored), json_incref(steps), .slot = seat,
                           .costs_starts = seat->costs_starts};
        begun->pair = shrinker_new(kept->driver->case_schema, (freedom){.of_mutant = true}, steps);
        list_add(&self->open, begun);
    }
    json_decref(steps);
    json_decref(stored);
    return ordinary != NULL;
}

static bool has_open_twin(const inquiries *self, const deed *done)
{
    for (size_t i = 0; i < self->open.count; i++) {
        const inquiry *other = self->open.items[i];
        if (other->done.key == done->key && other->done.targets & done->targets &&
            other->slot->is_first)
            return true;
    }
    return false;
}

/* The first inquiry into a deed is likely to explain many that wait. Those have an account of their
 * own, so that a search which meets more deeds does not look less closely at the others. */
static bool can_afford(const inquiries *self, bool is_first, size_t allowance)
{
    size_t trials = self->spent[is_first] / target_set_size(self->archive->live);
    for (size_t i = 0; i < self->open.count; i++)
        if (((const inquiry *)self->open.items[i])->slot->is_first == is_first)
            trials += USUAL_TRIALS;
    return trials < (is_first ? FIRST_SHARE * allowance : allowance);
}

static bool begin_some(inquiries *self, size_t allowance, failure *why)
{
    list due = {0};
    if (self->open.count < MOST_OPEN)
        docket_list_due(&self->waiting, &due);
    bool good = true;
    for (size_t i = 0; good && i < due.count && self->open.count < MOST_OPEN; i++) {
        slot *seat = due.items[i];
        seat->is_first = !docket_was_pursued(&self->waiting, &seat->done);
        if (can_afford(self, seat->is_first, allowance) && !has_open_twin(self, &seat->done))
            good = begin(self, seat, why);
    }
    list_free(&due, NULL);
    return good;
}

static bool is_explained(const inquiries *self, inquiry *one)
{
    if (one->steps_marked < json_array_size(one->steps)) {
        json_t *pair = inquiry_pair(one);
        json_decref(one->marks);
        one->marks = archive_marks(self->archive, json_array_get(pair, SIDE_ORDINARY),
                                   json_array_get(pair, SIDE_FAULTY));
        one->steps_marked = json_array_size(one->steps);
        uint64_t faulty = hash_input(json_array_get(pair, SIDE_FAULTY));
        const renaming *others = (const renaming *)one->renamed.data;
        for (size_t i = 0; i < one->renamed.size / sizeof *others; i++)
            one->done = others[i].input == faulty ? others[i].done : one->done;
    }
    /* The first pair still has all the changes of the mutant's ancestors. */
    return !json_object_size(one->marks) ||
           !known_unexplained(&self->archive->explained, &one->done,
                              one->steps_marked > 1 || !one->pair ? one->marks : NULL);
}

/* What is this hard to shrink is seldom a second flaw, and many others wait. */
static bool gives_up(inquiry *one)
{
    one->is_given_up =
        !one->slot->is_first && one->done.score < GRAVE_SCORE && one->trials > MOST_LATER_TRIALS;
    return one->is_given_up;
}

static bool send_round(inquiries *self, inquiry *one, list *jobs, failure *why)
{
    target_set wanted = one->done.targets | (one->done.needs_others ? self->archive->live : 0);
    pair_side side;
    bool good = true;
    for (json_t *input; good && (input = shrinker_next(one->pair, &side)); json_decref(input)) {
        json_t *test_case = case_of_input(self->archive->driver, input, 0, one->keys);
        json_object_set_new(test_case, "test_id", json_integer(side));
        job *trial = NULL;
        good = dispatch_job(self->sender, test_case, wanted, &trial, why);
        json_decref(test_case);
        if (trial && !one->costs_starts && costs_a_start(self->sender, trial->plan)) {
            job_free(trial);
        } else if (trial) {
            trial->tag = one;
            list_add(jobs, trial);
            one->awaited++;
            one->trials++;
            self->spent[one->slot->is_first] += target_set_size(wanted);
        }
    }
    one->rounds += one->awaited > 0;
    return good;
}

static void conclude(inquiries *self, inquiry *one)
{
    shrinker_free(one->pair);
    one->pair = NULL;
    known *explained = &self->archive->explained;
    one->done.targets = one->is_given_up || is_explained(self, one)
                            ? 0
                            : known_unexplained(explained, &one->done, one->marks) &
                                  ~known_plainer(explained, &one->done, one->marks);
    docket_release(&self->waiting, one->slot, !one->done.targets);
    if (!one->done.targets) {
        inquiry_free(one);
        return;
    }
    known_add_finding(explained, &one->done, one->marks);
    list_add(&self->ready, one);
}

bool inquiries_advance(inquiries *self, size_t allowance, bool has_time, list *jobs, failure *why)
{
    self->waiting.round++;
    bool good = true;
    /* Inquiries that end make room for others, which send their first trials at once. */
    for (size_t sweep = 0; good && sweep < 2; sweep++) {
        size_t kept = 0;
        for (size_t i = 0; i < self->open.count; i++) {
            inquiry *one = self->open.items[i];
            while (good && !one->awaited && !is_explained(self, one) &&
                   shrinker_advance(one->pair, has_time && one->rounds < MOST_ROUNDS) &&
                   !gives_up(one))
                good = send_round(self, one, jobs, why);
            if (one->awaited || !good)
                self->open.items[kept++] = one;
            else
                conclude(self, one);
        }
        self->open.count = kept;
        good = good && (sweep || !has_time || begin_some(self, allowance, why));
    }
    return good;
}

bool inquiries_are_urgent(const inquiries *self)
{
    for (size_t i = 0; i < self->open.count; i++) {
        const inquiry *one = self->open.items[i];
        if (one->slot->is_first && (one->done.score >= GRAVE_SCORE || !self->archive->leads.count))
            return true;
    }
    return false;
}

/* A driver words its rules by what else the case holds, so one flaw can break several. The plainest
 * case names it. Within a line, though, a cut could lead from one flaw to another. */
static bool keeps_the_fault(inquiry *owner, const deeds *found, const json_t *input)
{
    const deed *own = &owner->done, *same = deed_with(found, own->key);
    if (same && !(own->targets & ~same->targets))
        return true;
    for (const deed *other = found->all; other < found->all + found->count; other++) {
        if (!own->rule || !other->rule ||
            (other->score < own->score && other->score < GRAVE_SCORE && other->harm != own->harm) ||
            own->targets & ~other->targets || !shrinker_moves_parts(owner->pair))
            continue;
        renaming added = {hash_input(input), *other};
        added.done.targets = own->targets;
        buffer_add(&owner->renamed, &added, sizeof added);
        return true;
    }
    return false;
}

void inquiries_take(inquiries *self, inquiry *owner, const job *trial)
{
    archive *kept = self->archive;
    deeds found;
    deeds_recall(&kept->memo, &kept->book, trial, &found);
    pair_side side = (pair_side)json_integer_at(trial->plan->test_case, "test_id", 0);
    json_t *input = case_input(trial->plan->test_case);
    shrinker_tell(owner->pair, side, input,
                  side == SIDE_FAULTY
                      ? keeps_the_fault(owner, &found, input)
                      : suits_as_ordinary(&owner->done, archive_ordinary(kept, trial, &found),
                                          known_wrong(&kept->explained, &found)));
    json_decref(input);
    owner->awaited--;
}

void inquiry_free(void *done)
{
    inquiry *one = done;
    shrinker_free(one->pair);
    buffer_free(&one->renamed);
    json_decref(one->keys);
    json_decref(one->steps);
    json_decref(one->marks);
    free(one);
}

void inquiries_free(inquiries *self)
{
    list_free(&self->open, inquiry_free);
    list_free(&self->ready, inquiry_free);
    docket_free(&self->waiting);
    *self = (inquiries){self->archive, self->sender, .waiting = self->waiting};
}
