/* The cases that a search has kept. They stay in the run folder; memory has a few words on each. */
#ifndef EXPLORE_CORPUS_H
#define EXPLORE_CORPUS_H

#include "run/files.h"

typedef struct {
    long place;                 /* in cases.jsonl */
    size_t parent;              /* SIZE_MAX if the corpus has none */
    size_t root;                /* the seed that it comes from */
    target_set wrong, ordinary; /* the targets that are charged on it; that take it, and are not */
    target_set barren;          /* as archive_barren() has it */
    target_set moved;           /* of a foothold, as in footholds.h; else none */
    size_t tries; /* of its mutants, and of changes to it that had been made elsewhere */
    size_t weight;
    bool breeds;
} kept_case;

/* Starts zeroed. */
typedef struct {
    json_reader file;
    buffer cases; /* of kept_case: the seeds, then the mutants */
    size_t seeds;
    buffer footholds; /* their indices */
    json_t *index_by_id;
    json_t *behaviours; /* true if a case is kept for it, false while one is being tried again */
} corpus;

MUST_CHECK bool corpus_open(corpus *self, const run_folder *run, failure *why);
void corpus_close(corpus *self);

static inline size_t corpus_size(const corpus *self)
{
    return self->cases.size / sizeof(kept_case);
}

static inline kept_case *corpus_at(const corpus *self, size_t index)
{
    return (kept_case *)self->cases.data + index;
}

static inline size_t corpus_footholds(const corpus *self)
{
    return self->footholds.size / sizeof(size_t);
}

void corpus_add(corpus *self, const json_t *test_id, kept_case added);
/* SIZE_MAX if it has no such case. */
size_t corpus_find(const corpus *self, const json_t *test_id);
/* A new object. */
MUST_CHECK json_t *corpus_read(corpus *self, size_t index, failure *why);
/* The case to mutate next. */
size_t corpus_choose(const corpus *self, dice *chance, size_t tried, bool seeds_only);

typedef enum { BEHAVIOUR_NEW, BEHAVIOUR_ON_TRIAL, BEHAVIOUR_KEPT } novelty;

novelty corpus_behaviour(const corpus *self, uint64_t behaviour);
void corpus_set_behaviour(corpus *self, uint64_t behaviour, novelty now);

#endif
