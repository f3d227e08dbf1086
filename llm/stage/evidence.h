/* Cases and a run's anomalies, as a model is shown them. */
#ifndef STAGE_EVIDENCE_H
#define STAGE_EVIDENCE_H

#include "run/files.h"
#include "stage/tools.h"

/* Close the folder even if this fails. */
MUST_CHECK bool run_open_finished(run_folder *run, const char *path, failure *why);
/* Adds the objects of one of a run folder's files. */
MUST_CHECK bool run_records_read(const run_folder *run, const char *name, json_t *records,
                                 failure *why);
/* An object that maps each record's test_id, as text, to the record. */
json_t *records_by_test_id(const json_t *records);
/* Each ends the line. Past a size the middle is left out, and the text says so. */
void evidence_write_text(buffer *out, const char *text);
void evidence_write_json(buffer *out, const char *label, const json_t *value);
/* A line for each group of targets that answered alike. */
void evidence_write_answers(buffer *out, const json_t *anomaly);
/* A heading, what the case claims to test, and its input. */
void evidence_write_case(buffer *out, spec_library *library, const json_t *test_case);
/* Sets `context` to the sections that a list of cases cites, and what governs them. */
void evidence_set_context(const stage_tools *tools, const json_t *cases, json_t *values);

#endif
