/* A run folder, and its run.json. docs/runs.md describes the files. */
#ifndef ENGINE_RUN_FOLDER_H
#define ENGINE_RUN_FOLDER_H

#include "base/json_reader.h"
#include "engine/job.h"

enum { RUN_FORMAT = 1 };

typedef struct {
    char *path;
    json_t *record; /* run.json */
    int lock;       /* -1 unless it is being written */
} run_folder;

/* Call run_folder_close() even if one of these fails. */
/* Claims a new or empty folder; with no path, a new one under runs/. `over_leftovers` also takes
 * one whose run was cut off before it began. */
MUST_CHECK bool run_folder_create(run_folder *run, const char *path, bool over_leftovers,
                                  failure *why);
MUST_CHECK bool run_folder_open(run_folder *run, const char *path, failure *why);
/* Fails if another process is writing to it. */
MUST_CHECK bool run_folder_lock(run_folder *run, failure *why);
void run_folder_close(run_folder *run);

MUST_CHECK bool run_folder_save(const run_folder *run, failure *why);
bool run_is_complete(const run_folder *run);
/* The --timeout that it was made with, or 0. */
size_t run_timeout_ms(const run_folder *run);
/* Whether the run was made in this very folder. Only then may its record name code to load. */
bool run_was_made_here(const run_folder *run);
/* The roster borrows from the record. */
roster run_roster(const run_folder *run, const list *drivers);

/* A shell line that finishes the run, to free(). */
char *run_resume_command(const run_folder *run);

/* The path of one of its files, to free(). */
char *run_file(const run_folder *run, const char *name);
MUST_CHECK FILE *run_file_open(const run_folder *run, const char *name, const char *mode,
                               failure *why);
/* A draft takes the file's place in one step, when it is kept. It stays open. */
MUST_CHECK FILE *run_draft_open(const run_folder *run, const char *name, failure *why);
MUST_CHECK bool run_draft_keep(const run_folder *run, const char *name, FILE *draft, failure *why);
/* Close the reader even if this fails. */
MUST_CHECK bool run_file_read(const run_folder *run, const char *name, json_reader *reader,
                              failure *why);
/* The first line of a file whose `key`, as plain text, is `value`; or NULL. */
MUST_CHECK bool run_file_find(const run_folder *run, const char *name, const char *key,
                              const char *value, json_t **found, failure *why);

/* A finding can have millions of `test_ids`. These two give only the first MAX_LISTED_CASES. */
enum { MAX_LISTED_CASES = 1000 };
MUST_CHECK bool run_findings_read(const run_folder *run, json_reader *reader, failure *why);
MUST_CHECK bool run_finding_find(const run_folder *run, const char *id, json_t **found,
                                 failure *why);

#endif
