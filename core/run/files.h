/* The files of a run folder. It may come from anyone, so nothing is written through a link. */
#ifndef RUN_FILES_H
#define RUN_FILES_H

#include "base/json_reader.h"
#include "run/folder.h"

#define RUN_CASES "cases.jsonl"
#define RUN_CONTROLS "controls.jsonl"
#define RUN_RESULTS "results.jsonl"
#define RUN_ANOMALIES "anomalies.jsonl"
#define RUN_FINDINGS "findings.jsonl"
#define RUN_EXCHANGES "exchanges.jsonl"
#define RUN_LIMITS "limits.jsonl"
#define RUN_PROGRESS "progress.jsonl"
#define RUN_TOKENS "tokens.json"
#define RUN_CHAINS "chains.jsonl"
#define RUN_CONSTRAINTS "constraints.jsonl"
#define RUN_ANALYSIS "analysis.jsonl"
#define RUN_FUNNEL "funnel.json"

/* The path of one of its files, to free(). */
char *run_file(const run_folder *run, const char *name);
bool run_has_file(const run_folder *run, const char *name);

/* An empty file, in the place of any other of that name. */
MUST_CHECK FILE *run_file_create(const run_folder *run, const char *name, failure *why);
/* Cuts the file off after `size` bytes, and opens it to write on from there. */
MUST_CHECK FILE *run_file_continue(const run_folder *run, const char *name, long size,
                                   failure *why);
MUST_CHECK bool run_file_write(const run_folder *run, const char *name, const buffer *content,
                               failure *why);
MUST_CHECK bool run_file_copy(const run_folder *from, const char *name, const run_folder *to,
                              const char *new_name, failure *why);
/* A replacement takes the file's place in one step, when it is kept. It stays open. */
MUST_CHECK FILE *run_replacement_open(const run_folder *run, const char *name, failure *why);
MUST_CHECK bool run_replacement_keep(const run_folder *run, const char *name, FILE *replacement,
                                     failure *why);
/* Makes a folder inside the run's, unless it is there. Gives its path, to free(). */
MUST_CHECK char *run_subfolder(const run_folder *run, const char *name, failure *why);

/* Close the reader even if this fails. */
MUST_CHECK bool run_file_read(const run_folder *run, const char *name, json_reader *reader,
                              failure *why);
/* Calls `take` on each object of a file; one that is not there has none. A failure of `take` gets
 * the file and line. */
MUST_CHECK bool run_file_each(const run_folder *run, const char *name,
                              bool (*take)(void *context, json_t *line, failure *why),
                              void *context, failure *why);
/* The first line of a file whose `key`, as plain text, is `value`; or NULL. */
MUST_CHECK bool run_file_find(const run_folder *run, const char *name, const char *key,
                              const char *value, json_t **found, failure *why);
/* A case's line of results.jsonl for one target; NULL if there is none, or the file is cut off. */
json_t *run_result_find(const run_folder *run, const json_t *test_id, const char *target_name);

/* A finding can have millions of `test_ids`. These two give only the first MAX_LISTED_CASES. */
enum { MAX_LISTED_CASES = 1000 };
MUST_CHECK bool run_findings_read(const run_folder *run, json_reader *reader, failure *why);
MUST_CHECK bool run_finding_find(const run_folder *run, const char *id, json_t **found,
                                 failure *why);

#endif
