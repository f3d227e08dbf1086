/* A run's findings against a baseline, or against an earlier run's findings taken as one. */
#ifndef REPORT_CHANGES_H
#define REPORT_CHANGES_H

#include "report/dossier.h"

typedef enum {
    CHANGE_NEW,      /* a finding that nothing accepts, or one on further cases */
    CHANGE_FIXED,    /* an entry whose cases ran, and are answered otherwise */
    CHANGE_ALTERED,  /* different, and no worse */
    CHANGE_UNTESTED, /* an entry whose cases or targets gave no answer in this run */
    CHANGE_NONE,
    CHANGE_KIND_COUNT
} change_kind;

typedef struct {
    change_kind kind;
    const json_t *found; /* NULL if the run lacks it */
    const json_t *entry; /* the one that accepts it, if only in part; or NULL */
    char *detail;        /* or NULL */
} change;

/* Borrows from the dossier. */
typedef struct {
    list all; /* one for each finding, in order; then the entries that the run lacks */
    size_t counts[CHANGE_KIND_COUNT];
    bool is_from_first_version; /* the baseline is, as far as it shows */
    json_t *entries;            /* the baseline's, with their heirs */
    json_t *currents;           /* the entry that would accept each finding */
} change_set;

/* Free the set even if this fails. */
MUST_CHECK bool changes_find(change_set *changes, const json_t *stored, const dossier *now,
                             failure *why);
void changes_free(change_set *changes);

const char *change_name(change_kind kind);
/* The finding, or else the entry. Each has an id, and may have a title. */
const json_t *change_subject(const change *one);
/* Prints the changes, leaving out the untested ones of which there is nothing to say. */
void changes_print(const change_set *changes, const char *against);
/* The baseline that accepts the whole run. It keeps reasons, and the entries that were untested. */
json_t *changes_accept(const change_set *changes, const char *reason_for_new);

#endif
