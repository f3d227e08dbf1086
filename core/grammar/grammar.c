#include "grammar/grammar.h"

#include "base/text.h"
#include "grammar/imports.h"
#include "grammar/measure.h"
#include "grammar/reader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 40 };

static term *name_for(const rule *home, rule *named)
{
    term *name = term_new(home, TERM_NAME);
    name->text = named->name;
    name->named = named;
    return name;
}

/* What one given document adds with "=/" to a rule of another counts in both. */
static void join_addition(const grammar *self, rule *addition)
{
    for (size_t i = 0; i < self->given_count && addition->only_adds; i++) {
        rule *base = rule_set_find(self->sets.items[i], addition->name);
        if (base && base->body && !base->only_adds && base->body->named == NULL) {
            /* An addition that cannot be read leaves the labels that it could change unknown. */
            rule_extend(base, addition->body ? addition->body : name_for(addition, addition));
            addition->body = addition->body ? name_for(addition, base) : NULL;
            addition->only_adds = false;
        }
    }
}

void grammar_open(grammar *self, spec_library *library, const list *specs)
{
    *self = (grammar){.library = library, .given_count = specs->count};
    self->unavailable = json_object();
    self->core_text = spec_parse(core_rules, strlen(core_rules), "core.abnf", &(failure){0});
    self->core = rule_set_read(self->core_text);
    self->core->is_core = true;
    for (size_t i = 0; i < specs->count; i++)
        list_add(&self->sets, rule_set_read(specs->items[i]));
    for (size_t i = 0; i < specs->count; i++) {
        const rule_set *set = self->sets.items[i];
        for (size_t j = 0; j < set->rules.count; j++)
            join_addition(self, set->rules.items[j]);
        for (size_t j = 0; j < set->remarks.count; j++)
            list_add(&self->problems, set->remarks.items[j]);
    }
}

void grammar_close(grammar *self)
{
    list_free(&self->problems, NULL);
    list_free(&self->sets, rule_set_free);
    rule_set_free(self->core);
    spec_free(self->core_text);
    json_decref(self->unavailable);
}

rule_set *grammar_rules_of_rfc(grammar *self, long rfc, failure *why)
{
    for (size_t i = 0; i < self->sets.count; i++)
        if (rfc && ((rule_set *)self->sets.items[i])->document->rfc == rfc)
            return self->sets.items[i];
    char name[32];
    snprintf(name, sizeof name, "RFC %ld", rfc);
    const char *known_cause = json_text_at(self->unavailable, name, NULL);
    if (known_cause) {
        failure_set(why, STATUS_BAD_INPUT, "%s", known_cause);
        return NULL;
    }
    /* Each further download would wait for its own time-out. */
    bool was_offline = self->library->offline;
    self->library->offline |= self->network_failed;
    const spec *document = library_open(self->library, name, why);
    self->library->offline = was_offline;
    if (!document) {
        self->network_failed |= why->status == STATUS_SETUP;
        json_object_set_new(self->unavailable, name, json_string_nocheck(why->message));
        return NULL;
    }
    rule_set *set = rule_set_read(document);
    list_add(&self->sets, set);
    return set;
}

static bool is_called(const spec *document, const char *label, size_t size)
{
    if (!document->rfc)
        return strlen(document->name) == size && strncmp(document->name, label, size) == 0;
    return strtol(label + strspn(label, "RFCrfc "), NULL, 10) == document->rfc;
}

rule *grammar_rule_named(grammar *self, const char *name, failure *why)
{
    const char *colon = strrchr(name, ':'), *bare = colon ? colon + 1 : name;
    rule *best = NULL;
    for (size_t i = 0; i < self->given_count; i++) {
        const rule_set *set = self->sets.items[i];
        rule *found = rule_set_find(set, bare);
        if (!found || (colon && !is_called(set->document, name, (size_t)(colon - name))))
            continue;
        if (strcmp(found->name, bare) == 0)
            return found;
        best = best ? best : found;
    }
    best = best ? best : rule_set_find(self->core, name);
    if (!best)
        failure_set(why, STATUS_BAD_INPUT, "no rule is named \"%.80s\"; --list shows the names",
                    name);
    return best;
}

static void reach(rule *reached, list *batch)
{
    if (!reached->prepared)
        list_add(batch, reached);
    reached->prepared = true;
}

static void link_names(grammar *self, term *part, list *batch)
{
    if (part->kind == TERM_NAME || part->kind == TERM_PROSE) {
        if (!part->named)
            part->named = rule_meant_by(self, part);
        reach(part->named, batch);
    }
    for (term *inner = part->first; inner; inner = inner->next)
        link_names(self, inner, batch);
}

void grammar_prepare(grammar *self, const list *rules)
{
    list batch = {0};
    for (size_t i = 0; i < rules->count; i++)
        reach(rules->items[i], &batch);
    for (size_t i = 0; i < batch.count; i++) {
        rule *next = batch.items[i];
        if (next->body && next->only_adds)
            rule_extend(next, name_for(next, rule_extended_by(self, next)));
        if (next->body)
            link_names(self, next->body, &batch);
    }
    measure_rules(&batch);
    for (size_t i = 0; i < batch.count; i++)
        if (((rule *)batch.items[i])->problem)
            list_add(&self->problems, ((rule *)batch.items[i])->problem);
    list_free(&batch, NULL);
}

void grammar_warn(grammar *self)
{
    size_t shown = 0;
    for (; shown < self->problems.count && self->warned < MAX_WARNINGS; shown++, self->warned++)
        print_warning("%s", (const char *)self->problems.items[shown]);
    size_t left = self->problems.count - shown;
    if (left)
        print_warning("%zu more problem%s with rules; --rule NAME --strings shows those of one",
                      left, plural(left));
    self->problems.count = 0;
}
