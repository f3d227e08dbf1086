#include "report/dossier.h"

#include "base/bytes.h"
#include "base/files.h"
#include "case/schema.h"
#include "case/test_case.h"
#include "embedded.h"
#include "run/checks.h"
#include "triage/title.h"

#include <stdlib.h>
#include <string.h>

static bool check_finding(const run_folder *run, const json_t *schema, const json_t *found,
                          failure *why)
{
    if (!schema_validate(schema, found, why))
        return false;
    const char *id = json_text_at(found, "id", "");
    if (*id != 'F' || id[1 + strspn(id + 1, "0123456789abcdef")])
        return bad_input(why, "id: not a finding's id");
    static const char *const keys[] = {"targets", "differing"};
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
        size_t i;
        json_t *name;
        json_array_foreach (json_object_get(found, keys[k]), i, name)
            if (!record_target(&run->record, json_string_value(name)))
                return bad_input(why, "%s: \"%s\" is no target of this run", keys[k],
                                 json_string_value(name));
    }
    return true;
}

/* The first release stored none. */
static void recover_titles(const dossier *self)
{
    size_t i;
    json_t *found;
    json_array_foreach (self->findings, i, found) {
        if (json_object_get(found, "title"))
            continue;
        failure unknown;
        const driver *owner =
            driver_named(self->drivers, json_text_at(found, "driver", ""), &unknown);
        finding_recover_title(found, owner ? owner->observation_schema : NULL);
    }
}

static bool read_findings(dossier *self, failure *why)
{
    json_t *schema = json_loads(finding_schema_json, 0, NULL), *found;
    json_reader reader;
    bool good = run_findings_read(self->run, &reader, why);
    while (good && (good = json_reader_skip(&reader, why)) && !reader.ended) {
        good = json_reader_parse(&reader, &found, why) &&
               (check_finding(self->run, schema, found, why) || json_reader_locate(&reader, why));
        json_array_append_new(self->findings, found);
    }
    good = good &&
           run_check_count(self->run, &reader, "findings", self->run->record.counts.findings, why);
    json_reader_close(&reader);
    json_decref(schema);
    if (good)
        recover_titles(self);
    return good;
}

typedef struct {
    json_t *by_lead;    /* lists of findings */
    json_t *by_finding; /* single ones */
} finding_index;

static void take_verdicts(const finding_index *index, json_t *line)
{
    json_t *verdict;
    size_t i;
    json_array_foreach (json_object_get(line, "verdicts"), i, verdict) {
        json_t *found = json_object_get(index->by_finding, json_text_at(verdict, "finding", ""));
        json_t *id = json_object_get(line, "test_id"),
               *earlier = json_object_get(found, "analysis");
        bool leads = json_equal(id, json_object_get(json_object_get(found, "lead"), "test_id"));
        if (!found || (earlier && (!leads || json_equal(id, json_object_get(earlier, "test_id")))))
            continue;
        json_object_set(verdict, "test_id", id);
        json_object_set(verdict, "model", json_object_get(line, "model"));
        json_object_set(found, "analysis", verdict);
    }
}

/* A judgement of the lead case is the best; else the first, which is the most confident. */
static bool take_judgement(void *context, json_t *line, failure *why)
{
    (void)why;
    const finding_index *index = context;
    if (json_object_get(line, "verdicts")) {
        take_verdicts(index, line);
        return true;
    }
    /* Version 0.1.0 gave one verdict for all of a case's findings. */
    json_t *found = json_object_get(index->by_finding, json_text_at(line, "finding", ""));
    if (found && !json_object_get(found, "analysis"))
        json_object_set(found, "analysis", line);
    char *id = case_id(line);
    size_t i;
    json_array_foreach (json_object_get(index->by_lead, id), i, found)
        json_object_set(found, "analysis", line);
    free(id);
    return true;
}

static bool read_analysis(dossier *self, failure *why)
{
    finding_index index = {json_object(), json_object()};
    size_t i;
    json_t *found;
    json_array_foreach (self->findings, i, found) {
        char *lead = case_id(json_object_get(found, "lead"));
        if (!json_object_get(index.by_lead, lead))
            json_object_set_new(index.by_lead, lead, json_array());
        json_array_append(json_object_get(index.by_lead, lead), found);
        json_object_set(index.by_finding, json_text_at(found, "id", ""), found);
        free(lead);
    }
    bool good = run_file_each(self->run, RUN_ANALYSIS, take_judgement, &index, why);
    json_decref(index.by_lead);
    json_decref(index.by_finding);
    char *path = run_file(self->run, RUN_FUNNEL);
    good = good && (!is_file(path) || (self->funnel = json_read_file(path, why)));
    free(path);
    return good;
}

static bool take_limit(void *limits, json_t *line, failure *why)
{
    (void)why;
    if (json_array_size(limits) < MAX_SIDE_RECORDS)
        json_array_append(limits, line);
    return true;
}

bool dossier_read(dossier *self, const run_folder *run, const list *drivers, failure *why)
{
    *self =
        (dossier){.run = run, .drivers = drivers, .findings = json_array(), .limits = json_array()};
    return read_findings(self, why) && read_analysis(self, why) &&
           run_file_each(run, RUN_LIMITS, take_limit, self->limits, why);
}

void dossier_free(dossier *self)
{
    json_decref(self->findings);
    json_decref(self->limits);
    json_decref(self->funnel);
}

static json_t *url_of(const json_t *cite)
{
    json_int_t rfc = json_integer_at(cite, "rfc", 0);
    const char *section = json_text_at(cite, "section", "");
    if (rfc <= 0 || section[strspn(section, "0123456789.ABCDEFGH")])
        return NULL;
    return json_sprintf("https://www.rfc-editor.org/rfc/rfc%lld#%s-%s", rfc,
                        *section >= 'A' ? "appendix" : "section", section);
}

json_t *dossier_cites(const dossier *self, const json_t *test_case)
{
    json_t *cites = json_array(), *cite;
    size_t i;
    json_array_foreach (json_object_get(test_case, "cites"), i, cite) {
        json_t *alone = json_pack("{s[O]}", "cites", cite);
        char *section = case_section(alone);
        char *sentence = self->quote ? self->quote(self->quote_context, cite) : NULL;
        json_array_append_new(cites, json_pack("{so so* so*}", "section", text_to_json(section),
                                               "url", url_of(cite), "sentence",
                                               sentence ? text_to_json(sentence) : NULL));
        free(sentence);
        free(section);
        json_decref(alone);
    }
    json_t *constraint = json_object_get(test_case, "constraint");
    if (constraint && !json_array_size(cites))
        json_array_append_new(cites, json_pack("{ss}", "section", "The specification"));
    if (constraint)
        json_object_set(json_array_get(cites, 0), "sentence", constraint);
    return cites;
}

const json_t *group_with(const json_t *groups, const char *target_name)
{
    size_t i;
    json_t *group;
    json_array_foreach (groups, i, group)
        if (json_has_text(json_object_get(group, "targets"), target_name))
            return group;
    return NULL;
}
