#include "explore/corpus.h"

#include "explore/shape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DRAWS = 64,
    RIVAL_SEEDS = 2,
    RIVAL_MUTANTS = 8,
    USUAL_WEIGHT = 128,
    FIRST_SHARE = 24000,
    FULL_SHARE = 40000
};

bool corpus_open(corpus *self, const run_folder *run, failure *why)
{
    *self = (corpus){.seeds = run->record.counts.seeds,
                     .index_by_id = json_object(),
                     .behaviours = json_object()};
    return run_file_read(run, RUN_CASES, &self->file, why);
}

void corpus_close(corpus *self)
{
    json_reader_close(&self->file);
    buffer_free(&self->cases);
    buffer_free(&self->footholds);
    json_decref(self->index_by_id);
    json_decref(self->behaviours);
    *self = (corpus){0};
}

static char *id_text(const json_t *test_id)
{
    buffer id = {0};
    json_add_plain(&id, test_id);
    return buffer_take(&id);
}

void corpus_add(corpus *self, const json_t *test_id, kept_case added)
{
    char *id = id_text(test_id);
    json_object_set_new(self->index_by_id, id, json_integer((json_int_t)corpus_size(self)));
    free(id);
    if (added.moved)
        buffer_add(&self->footholds, &(size_t){corpus_size(self)}, sizeof(size_t));
    buffer_add(&self->cases, &added, sizeof added);
}

size_t corpus_find(const corpus *self, const json_t *test_id)
{
    char *id = id_text(test_id);
    json_int_t index = json_integer_at(self->index_by_id, id, -1);
    free(id);
    return (size_t)index;
}

json_t *corpus_read(corpus *self, size_t index, failure *why)
{
    json_t *test_case = NULL;
    self->file.ended = false;
    if (fseek(self->file.file, corpus_at(self, index)->place, SEEK_SET) != 0)
        failure_set(why, STATUS_BAD_INPUT, "%s: %s", self->file.path, strerror(errno));
    else if (json_reader_next(&self->file, &test_case, why) && !test_case)
        failure_set(why, STATUS_BAD_INPUT, "%s: cut off or changed", self->file.path);
    return test_case;
}

/* A case that targets take leads deeper into them, and only such a target can be accused next. In a
 * short case, a change is more likely to meet what is new in it. */
static uint64_t promise_of(const kept_case *one)
{
    uint64_t takers = target_set_size(one->moved ? one->moved : one->ordinary & ~one->barren);
    uint64_t depth = 1 + 4 * takers * takers;
    return depth * (1 << 28) / (64 + one->tries) / (USUAL_WEIGHT + one->weight);
}

typedef enum { SEEDS, FOOTHOLDS, MUTANTS } pool;

/* SIZE_MAX if the pool is empty. */
static size_t any_of(const corpus *self, dice *chance, pool among)
{
    size_t count = among == SEEDS       ? self->seeds
                   : among == FOOTHOLDS ? corpus_footholds(self)
                                        : corpus_size(self) - self->seeds;
    size_t drawn = roll(chance, count);
    return !count               ? SIZE_MAX
           : among == FOOTHOLDS ? ((const size_t *)self->footholds.data)[drawn]
                                : drawn + (among == MUTANTS ? self->seeds : 0);
}

/* The most promising of a few that breed and, if `taken`, that some target takes. SIZE_MAX if the
 * pool seems to have none. */
static size_t best_of(const corpus *self, dice *chance, pool among, bool taken)
{
    size_t best = SIZE_MAX, most = among == SEEDS ? RIVAL_SEEDS : RIVAL_MUTANTS;
    for (size_t draws = 0, rivals = 0; rivals < most && draws < MOST_DRAWS; draws++) {
        size_t next = any_of(self, chance, among);
        const kept_case *one = next == SIZE_MAX ? NULL : corpus_at(self, next);
        if (!one || !one->breeds || (taken && !one->ordinary))
            continue;
        rivals++;
        if (best == SIZE_MAX || promise_of(one) > promise_of(corpus_at(self, best)))
            best = next;
    }
    return best;
}

/* Most flaws are one step from a seed, so the kept mutants get up to half of the work, and only by
 * degrees. Four fifths of that are for footholds: other mutants mostly join flaws that are known.
 */
size_t corpus_choose(const corpus *self, dice *chance, size_t tried, bool seeds_only)
{
    size_t share = FIRST_SHARE + tried < FULL_SHARE ? FIRST_SHARE + tried : FULL_SHARE;
    size_t chosen = SIZE_MAX;
    bool taken = !roll_one_in(chance, 6);
    pool among = roll_one_in(chance, 5) ? MUTANTS : FOOTHOLDS;
    /* A few footholds are not to outweigh a whole suite. */
    if (!seeds_only && roll(chance, (uint64_t)2 * FULL_SHARE) < share &&
        (among == MUTANTS || roll(chance, self->seeds) < 4 * corpus_footholds(self)))
        chosen = best_of(self, chance, among, taken);
    if (chosen == SIZE_MAX)
        chosen = best_of(self, chance, SEEDS, taken);
    return chosen == SIZE_MAX ? roll(chance, self->seeds) : chosen;
}

novelty corpus_behaviour(const corpus *self, uint64_t behaviour)
{
    const json_t *kept = json_object_get(self->behaviours, key_of_hash(behaviour).text);
    return !kept ? BEHAVIOUR_NEW : json_is_true(kept) ? BEHAVIOUR_KEPT : BEHAVIOUR_ON_TRIAL;
}

void corpus_set_behaviour(corpus *self, uint64_t behaviour, novelty now)
{
    if (now == BEHAVIOUR_NEW)
        json_object_del(self->behaviours, key_of_hash(behaviour).text);
    else
        json_object_set_new(self->behaviours, key_of_hash(behaviour).text,
                            json_boolean(now == BEHAVIOUR_KEPT));
}
