#include "triage/shrinker.h"

#include "base/digest.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { TRIALS_AT_ONCE = 64 };

typedef struct {
    size_t option;
    digest_text sides[SIDE_COUNT];
} trial;

struct shrinker {
    const json_t *schema;
    freedom allowed;
    json_t *steps;
    json_t *verdicts; /* by the hash of a side: whether it kept its answers */

    size_t ways_tried, fruitless; /* in all, and in a row in vain */
    candidates options;           /* of the last step */
    size_t next, past;            /* the options under trial */
    list trials;
    json_t *unsent[SIDE_COUNT];
    list working;  /* the options that work, each on its own */
    bool together; /* trial i takes the first i + 1 of those */
    json_t *best;
    pair_size best_size;
};

static digest_text hash_of(pair_side side, const json_t *input)
{
    char *text = json_canonical(input), *marked = format_text("%d%s", side, text);
    digest_text hash = digest_hex(digest_of(marked, strlen(marked)), 24);
    free(marked);
    free(text);
    return hash;
}

static json_t *make_pair(shrinker *self, size_t index, pair_size *size)
{
    list chosen = self->together ? (list){self->working.items, index + 1, index + 1}
                                 : (list){self->options.all.items + index, 1, 1};
    return candidates_apply(&self->options, &chosen, size);
}

/* A side that was tried before is not sent. */
static void begin_trial(shrinker *self, size_t index)
{
    trial *begun = allocate(sizeof *begun);
    begun->option = index;
    /* Nearly all of a mutant's options are smaller, and few work. */
    pair_size size;
    json_t *pair = make_pair(self, index, self->allowed.of_mutant ? NULL : &size);
    for (pair_side side = 0; pair && side < SIDE_COUNT; side++) {
        begun->sides[side] = hash_of(side, json_array_get(pair, side));
        if (json_object_get(self->verdicts, begun->sides[side].text))
            continue;
        json_object_set_new(self->verdicts, begun->sides[side].text, json_false());
        self->unsent[side] = json_incref(json_array_get(pair, side));
    }
    json_decref(pair);
    list_add(&self->trials, begun);
}

json_t *shrinker_next(shrinker *self, pair_side *side)
{
    while (!self->unsent[SIDE_ORDINARY] && !self->unsent[SIDE_FAULTY] && self->next < self->past)
        begin_trial(self, self->next++);
    *side = self->unsent[SIDE_FAULTY] ? SIDE_FAULTY : SIDE_ORDINARY;
    json_t *input = self->unsent[*side];
    self->unsent[*side] = NULL;
    return input;
}

bool shrinker_moves_parts(const shrinker *self)
{
    return self->options.moves_parts;
}

void shrinker_tell(shrinker *self, pair_side side, const json_t *input, bool kept)
{
    json_object_set_new(self->verdicts, hash_of(side, input).text, json_boolean(kept));
}

static void weigh_trials(shrinker *self)
{
    for (size_t i = 0; i < self->trials.count; i++) {
        const trial *done = self->trials.items[i];
        if (!json_is_true(json_object_get(self->verdicts, done->sides[SIDE_ORDINARY].text)) ||
            !json_is_true(json_object_get(self->verdicts, done->sides[SIDE_FAULTY].text)))
            continue;
        pair_size size;
        json_t *pair = make_pair(self, done->option, &size);
        if (pair && !self->together)
            list_add(&self->working, self->options.all.items[done->option]);
        if (pair && (!self->best || pair_is_smaller(size, self->best_size))) {
            json_decref(self->best);
            self->best = json_incref(pair);
            self->best_size = size;
        }
        json_decref(pair);
    }
    list_free(&self->trials, free);
}

static void begin_step(shrinker *self)
{
    json_t *pair = json_array_get(self->steps, json_array_size(self->steps) - 1);
    for (pair_side side = 0; side < SIDE_COUNT; side++)
        shrinker_tell(self, side, json_array_get(pair, side), true);
    candidates_list(&self->options, self->schema, pair, &self->allowed,
                    self->ways_tried % ways_of(&self->allowed));
    self->next = self->past = 0;
    self->together = false;
}

/* One way can open another, so it goes round until none gives anything. Returns whether there is a
 * next step. */
static bool end_step(shrinker *self)
{
    bool shrank = self->best != NULL;
    if (shrank)
        json_array_append_new(self->steps, self->best);
    self->best = NULL;
    self->fruitless = shrank ? 0 : self->fruitless + 1;
    self->ways_tried += !shrank;
    list_free(&self->working, NULL);
    candidates_free(&self->options);
    return self->fruitless < ways_of(&self->allowed);
}

/* A step tries its options one by one until some work, and then those together. */
bool shrinker_advance(shrinker *self, bool has_time)
{
    weigh_trials(self);
    size_t count = self->options.all.count;
    if (!self->best && self->past < count && has_time) {
        /* Each wait for the targets has a cost of its own, so more go at once while none works. */
        self->past += TRIALS_AT_ONCE + self->past / 2;
        self->past = self->past < count ? self->past : count;
    } else if (!self->together && self->working.count > 1 && self->options.combine) {
        self->together = true;
        self->next = 1;
        self->past = self->working.count;
    } else if (end_step(self) && has_time) {
        begin_step(self);
    } else {
        return false;
    }
    return true;
}

shrinker *shrinker_new(const json_t *schema, freedom allowed, json_t *steps)
{
    shrinker *self = allocate(sizeof *self);
    *self = (shrinker){schema, allowed, steps, json_object(), .best = NULL};
    begin_step(self);
    return self;
}

void shrinker_free(shrinker *self)
{
    if (!self)
        return;
    for (pair_side side = 0; side < SIDE_COUNT; side++)
        json_decref(self->unsent[side]);
    list_free(&self->trials, free);
    list_free(&self->working, NULL);
    candidates_free(&self->options);
    json_decref(self->best);
    json_decref(self->verdicts);
    free(self);
}
