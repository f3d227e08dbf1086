/* A search's run folder, and what is known from it. It takes seeds, kept mutants and the leads of
 * findings in the folder's order, whether they are new, read back, or from a shard. */
#ifndef EXPLORE_ARCHIVE_H
#define EXPLORE_ARCHIVE_H

#include "explore/footholds.h"
#include "explore/known.h"
#include "explore/plain.h"

/* The engine's key on the cases that a search adds: {"from": ID} on a mutant, with "at" if it has
 * one change that could make it a foothold; and what leads.h says on a lead. */
#define EXPLORED "explored"

typedef struct {
    ledger book;
    const driver *driver;
    target_set live; /* not set aside */
    corpus kept;
    footholds reached;
    shape_sets shapes;
    /* Of answers to undisputed seeds, where the schema does not say what a refusal is. */
    shape_sets usual;
    bool marks_refusals;
    known explained;
    deed_memo memo;
    json_t *vocabulary, *plain_vocabulary; /* the second is of the plain cases alone */
    plain_cases plain;
    size_t controls; /* how many of those */
    json_t *lists;   /* the keys of the lists that an ordinary answer fills */
    json_t *set_ups; /* a seed's index for each of theirs, by its identity */
    list leads;      /* of jobs */
    FILE *cases;     /* NULL until all that it holds has been taken */
    long cases_size;
} archive;

/* The folder must have its seeds and its controls' results. It starts zeroed; close it even if this
 * fails. */
MUST_CHECK bool archive_open(archive *self, run_folder *run, const list *drivers, failure *why);
void archive_close(archive *self);

/* For a case that the folder has, at the job's place. `found` is filled in. */
MUST_CHECK bool archive_take(archive *self, job *done, deeds *found, failure *why);
/* Cuts the folder's cases off after `size` bytes, to go on from there. */
MUST_CHECK bool archive_continue(archive *self, long size, failure *why);
/* Writes a case, and takes it. */
MUST_CHECK bool archive_add(archive *self, job *done, failure *why);
/* Saves the counts. What they count outlives a kill. */
MUST_CHECK bool archive_save(archive *self, failure *why);

/* The targets that take the case as they take an ordinary one, and are not charged. */
target_set archive_ordinary(const archive *self, const job *done, const deeds *found);
/* The targets for which mutants of such a case are unlikely to make a finding: those that are
 * charged, and all if only the majority says so, since it is then not heard on the mutants. */
target_set archive_barren(const archive *self, const deeds *found);
uint64_t archive_behaviour(const archive *self, const job *done);
/* Whether the case has no set-up, or that of a seed. */
bool archive_has_set_up(const archive *self, const cc_plan *plan);
/* Of the change between two inputs. */
json_t *archive_marks(const archive *self, json_t *before, json_t *after);

#endif
