#include "stage/subjects.h"

#include "case/test_case.h"
#include "stage/evidence.h"

#include <stdlib.h>
#include <string.h>

const json_t *finding_targets(const json_t *finding)
{
    const json_t *suspects = json_object_get(finding, "targets");
    return json_array_size(suspects) ? suspects : json_object_get(finding, "differing");
}

/* The subject of the case that `record` names; it is added unless it is there. */
static json_t *subject_for(json_t *wanted, const json_t *record, json_t *anomaly)
{
    char *id = case_id(record);
    if (!json_object_get(wanted, id))
        json_object_set_new(wanted, id,
                            json_pack("{ss sO s[]}", "id", id, "anomaly", anomaly, "findings"));
    json_t *subject = json_object_get(wanted, id);
    free(id);
    return subject;
}

/* Subjects by id. */
static json_t *lead_subjects(const json_t *findings)
{
    json_t *wanted = json_object(), *finding;
    size_t index;
    json_array_foreach (findings, index, finding) {
        json_t *lead = json_object_get(finding, "lead");
        json_t *subject = lead ? subject_for(wanted, lead, finding) : NULL;
        json_object_set(subject, "case", lead);
        json_array_append(json_object_get(subject, "findings"), finding);
    }
    return wanted;
}

static bool take_anomaly(void *wanted, json_t *anomaly, failure *why)
{
    (void)why;
    return subject_for(wanted, anomaly, anomaly);
}

static void add_other_findings(const json_t *findings, const json_t *wanted)
{
    json_t *finding, *test_id;
    buffer id = {0};
    size_t index, member;
    json_array_foreach (findings, index, finding) {
        const json_t *lead_id = json_object_get(json_object_get(finding, "lead"), "test_id");
        json_array_foreach (json_object_get(finding, "test_ids"), member, test_id) {
            buffer_resize(&id, 0);
            json_add_plain(&id, test_id);
            if (!json_equal(test_id, lead_id))
                json_array_append(
                    json_object_get(json_object_get(wanted, buffer_text(&id)), "findings"),
                    finding);
        }
    }
    buffer_free(&id);
}

/* The engine notes a log for a crash and for a refused set-up. */
static bool take_log(void *wanted, json_t *line, failure *why)
{
    (void)why;
    json_t *log = json_object_get(json_object_get(line, "notes"), "log");
    char *id = log ? case_id(line) : NULL;
    json_t *subject = id ? json_object_get(wanted, id) : NULL;
    if (subject)
        json_object_set(json_object_at(subject, "logs"), json_text_at(line, "target", ""), log);
    free(id);
    return true;
}

static void add_if_of_driver(json_t *subjects, json_t *subject, const char *driver_name)
{
    if (strcmp(json_text_at(json_object_get(subject, "case"), "driver", ""), driver_name) == 0)
        json_array_append(subjects, subject);
}

bool subjects_read(const run_folder *run, const char *driver_name, bool all, json_t *subjects,
                   size_t *constraints, failure *why)
{
    json_reader cases;
    json_t *findings = json_array(), *tags = json_object(), *each = NULL;
    bool read = run_file_read(run, RUN_CASES, &cases, why) &&
                run_records_read(run, RUN_FINDINGS, findings, why);
    json_t *wanted = lead_subjects(findings);
    const size_t *outcomes = run->record.counts.outcomes;
    read = read && (!all || run_file_each(run, RUN_ANOMALIES, take_anomaly, wanted, why)) &&
           ((!outcomes[OUTCOME_CRASHED] && !outcomes[OUTCOME_REFUSED_SETUP]) ||
            run_file_each(run, RUN_RESULTS, take_log, wanted, why));
    add_other_findings(findings, wanted);
    while (read && (read = json_reader_next(&cases, &each, why)) && each) {
        char *id = case_id(each), *constraint = case_constraint_id(each);
        json_t *subject = json_object_get(wanted, id);
        if (*constraint)
            json_object_set_new(tags, constraint, json_true());
        if (subject) {
            json_object_set(subject, "case", each);
            add_if_of_driver(subjects, subject, driver_name);
            json_object_del(wanted, id);
        }
        free(constraint);
        free(id);
        json_decref(each);
    }
    /* What is left is led by one of the driver's controls, which no suite holds. */
    const char *id;
    json_object_foreach (wanted, id, each)
        add_if_of_driver(subjects, each, driver_name);
    *constraints = json_object_size(tags);
    json_reader_close(&cases);
    json_decref(wanted);
    json_decref(tags);
    json_decref(findings);
    return read;
}
