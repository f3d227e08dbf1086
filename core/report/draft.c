#include "report/draft.h"

#include "base/files.h"
#include "base/skim.h"
#include "base/text.h"
#include "case/test_case.h"
#include "report/draft_text.h"
#include "report/pairs.h"
#include "report/reproduction.h"
#include "run/pair_files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const dossier *facts;
    const list *targets;
    json_t *waiting; /* by "TARGET CASE": the findings whose draft needs that exchange */
    list *paths;
} drafting;

static cc_plan *plan_of(const drafting *self, const json_t *side)
{
    return side ? plan_if_possible(self->facts->drivers, json_object_get(side, "case")) : NULL;
}

static bool write_draft(drafting *self, const json_t *entry, const json_t *wait,
                        const json_t *lead_transcript, failure *why)
{
    const json_t *found = json_object_get(entry, "found");
    const char *target_name = json_text_at(wait, "target", ""), *id = json_text_at(found, "id", "");
    const json_t *pair = json_object_get(entry, "pair"), *faulty = json_object_get(pair, "faulty");
    failure unknown;
    draft parts = {.facts = self->facts,
                   .found = found,
                   .pair = pair,
                   .target_name = target_name,
                   .described = target_named(self->targets, target_name, &unknown),
                   .notes = json_object_get(wait, "notes"),
                   .plan = plan_of(self, faulty),
                   .ordinary_plan = plan_of(self, json_object_get(pair, "ordinary")),
                   .transcript =
                       json_is_true(json_object_get(pair, "minimized"))
                           ? json_object_get(side_answer(faulty, target_name), "transcript")
                           : lead_transcript};
    buffer text = {0};
    draft_add_text(&text, &parts);
    char *path = format_text("%s/drafts/%s-%s.md", self->facts->run->path, id, target_name);
    bool good = file_replace(path, text.data, text.size, why);
    list_add(self->paths, path);
    buffer_free(&text);
    if (parts.plan)
        plan_free(parts.plan);
    if (parts.ordinary_plan)
        plan_free(parts.ordinary_plan);
    return good;
}

static char *exchange_key(const char *target_name, const json_t *test_case)
{
    char *id = case_id(test_case), *key = format_text("%s %s", target_name, id);
    free(id);
    return key;
}

static void list_waiting(drafting *self, json_t *findings, json_t *pairs)
{
    size_t i, k;
    json_t *found, *name;
    json_array_foreach (findings, i, found) {
        const char *id = json_text_at(found, "id", "");
        json_array_foreach (json_object_get(found, "targets"), k, name) {
            char *key = exchange_key(json_string_value(name), json_object_get(found, "lead"));
            json_t *wait = json_object_at(self->waiting, key);
            json_object_set(wait, "target", name);
            json_object_set_new(
                json_object_at(wait, "findings"), id,
                json_pack("{sO sO}", "found", found, "pair", json_object_get(pairs, id)));
            free(key);
        }
    }
}

static bool add_findings(drafting *self, json_t *findings, failure *why)
{
    json_t *pairs = pairs_read(self->facts->run, findings, self->facts->drivers, why);
    if (pairs)
        list_waiting(self, findings, pairs);
    json_decref(pairs);
    return pairs != NULL;
}

/* Where a target gave no answer, the result's notes say why: a refusal's or a crash's log. */
static bool read_notes(drafting *self, failure *why)
{
    json_reader reader;
    json_t *line;
    bool good = run_file_read(self->facts->run, RUN_RESULTS, &reader, why);
    while (good && (good = json_reader_skip(&reader, why)) && !reader.ended) {
        text_span kind;
        skim_members(reader.text.data, (const char *[]){"outcome"}, 1, &kind);
        if (!kind.start || starts_with(kind.start, "\"answered\"") ||
            !(good = json_reader_parse(&reader, &line, why)))
            continue;
        char *key = exchange_key(json_text_at(line, "target", ""), line);
        json_object_set(json_object_get(self->waiting, key), "notes",
                        json_object_get(line, "notes"));
        free(key);
        json_decref(line);
    }
    json_reader_close(&reader);
    return good;
}

static bool write_waiting(drafting *self, const json_t *wait, const json_t *transcript,
                          failure *why)
{
    const char *id;
    json_t *entry;
    json_object_foreach (json_object_get(wait, "findings"), id, entry)
        if (!write_draft(self, entry, wait, transcript, why))
            return false;
    return true;
}

/* Drafts are written as their exchanges go by, so that none is kept. */
static bool take_exchange(void *context, json_t *line, failure *why)
{
    drafting *self = context;
    char *key = exchange_key(json_text_at(line, "target", ""), line);
    bool good = write_waiting(self, json_object_get(self->waiting, key),
                              json_object_get(line, "transcript"), why);
    json_object_del(self->waiting, key);
    free(key);
    return good;
}

/* A finding on a proxy and the origin behind it, as one of them meets it: the origin gets the case
 * that the proxy sent on. NULL if that one is no suspect. */
static json_t *as_seen_by(json_t *found, const char *party)
{
    const json_t *chain = json_object_get(found, "chain");
    const char *name = json_text_at(chain, party, "");
    if (!json_has_text(json_object_get(found, "targets"), name))
        return NULL;
    json_t *own = json_copy(found), *lead = json_object_get(found, "lead");
    json_object_update_new(own, json_pack("{s[s] s[s]}", "targets", name, "differing", name));
    if (strcmp(party, "origin") == 0 && json_is_object(json_object_get(chain, "forwarded"))) {
        json_t *forwarded = json_copy(json_object_get(chain, "forwarded"));
        json_object_update_new(forwarded,
                               json_pack("{sO* sO*}", "cites", json_object_get(lead, "cites"),
                                         "description", json_object_get(lead, "description")));
        json_object_set_new(own, "lead", forwarded);
    }
    return own;
}

bool drafts_write(const dossier *facts, const json_t *ids, const list *targets, list *paths,
                  failure *why)
{
    drafting self = {facts, targets, json_object(), paths};
    json_t *findings = json_array(), *of_origins = json_array(), *found;
    size_t i;
    json_array_foreach (facts->findings, i, found) {
        if (ids && !json_has_text(ids, json_text_at(found, "id", "")))
            continue;
        if (json_object_get(found, "chain")) {
            json_array_append_new(findings, as_seen_by(found, "proxy"));
            json_array_append_new(of_origins, as_seen_by(found, "origin"));
        } else if (json_array_size(json_object_get(found, "targets"))) {
            json_array_append(findings, found);
        }
    }
    char *folder = run_subfolder(facts->run, "drafts", why);
    bool good = folder && add_findings(&self, findings, why) &&
                add_findings(&self, of_origins, why) && read_notes(&self, why) &&
                run_file_each(facts->run, RUN_EXCHANGES, take_exchange, &self, why);
    const char *key;
    json_t *wait;
    json_object_foreach (self.waiting, key, wait)
        good = good && write_waiting(&self, wait, NULL, why);
    json_decref(of_origins);
    json_decref(findings);
    free(folder);
    json_decref(self.waiting);
    return good;
}
