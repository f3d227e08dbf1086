#include "grammar/suite.h"

#include "base/files.h"
#include "base/json_reader.h"
#include "base/places.h"
#include "base/text.h"
#include "case/test_case.h"
#include "engine/plan.h"
#include "grammar/place.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    grammar rules;
    const list *specs;
    const driver *owner;
    bool is_users_file;
    json_t *cases;
} making;

char *grammar_places_of(const driver *owner)
{
    const char *name = owner->calls.name;
    char *path = format_text("%.*s%s.places.json", (int)(basename(owner->path) - owner->path),
                             owner->path, name);
    if (!is_file(path)) {
        char *within = format_text("drivers/%s/places.json", name);
        free(path);
        path = bundled_path(within);
        free(within);
    }
    if (is_file(path))
        return path;
    free(path);
    return NULL;
}

static bool is_given(const making *self, json_int_t rfc)
{
    for (size_t i = 0; i < self->specs->count; i++)
        if (rfc && ((spec *)self->specs->items[i])->rfc == rfc)
            return true;
    return false;
}

/* Whether anything in the value has the number of a given RFC as its "rfc". */
static bool names_given_rfc(const making *self, json_t *value)
{
    bool named = is_given(self, json_integer_at(value, "rfc", 0));
    const char *key;
    json_t *inner;
    json_object_foreach (value, key, inner)
        named |= names_given_rfc(self, inner);
    for (size_t i = 0; i < json_array_size(value); i++)
        named |= names_given_rfc(self, json_array_get(value, i));
    return named;
}

static rule *placed_rule(making *self, const place *at, failure *why)
{
    const char *name = json_text_at(at->settings, "rule", "");
    json_int_t rfc = json_integer_at(at->settings, "rfc", 0);
    if (!rfc)
        return grammar_rule_named(&self->rules, name, why);
    const rule_set *set = grammar_rules_of_rfc(&self->rules, (long)rfc, why);
    rule *found = set ? rule_set_find(set, name) : NULL;
    if (set && !found)
        failure_set(why, STATUS_BAD_INPUT, "RFC %lld has no rule named \"%.80s\"", rfc, name);
    return found;
}

/* Whether the case would run with an ordinary case's input, so that only its string is at fault. */
static bool check_own_keys(const making *self, json_t *made, const json_t *ordinary, failure *why)
{
    json_t *trial = json_copy(made);
    json_object_update_new(trial, case_input(ordinary));
    bool runnable = case_is_runnable(self->owner, trial, why);
    json_decref(trial);
    return runnable;
}

/* A driver may be unable to send some strings. If it cannot send the ordinary one, which comes
 * first, the place itself is wrong. */
static bool add_cases(making *self, const place *at, const rule *placed, const list *strings,
                      const json_reader *reader, failure *why)
{
    size_t refused = 0, first = json_array_size(self->cases);
    failure refusal;
    bool good = true;
    for (size_t i = 0; good && i < strings->count; i++) {
        json_t *made;
        if (!(good = place_fill(at, placed, strings->items[i], &made, why)) || !made)
            continue;
        json_object_set_new(made, "driver", json_string(self->owner->calls.name));
        const json_t *ordinary = json_array_get(self->cases, first);
        if (case_is_runnable(self->owner, made, why))
            json_array_append(self->cases, made);
        else if ((good = ordinary && check_own_keys(self, made, ordinary, why)) && !refused++)
            refusal = *why;
        json_decref(made);
    }
    if (good && refused)
        print_warning("%s:%zu: %zu string%s of %s cannot be sent; the first: %s", reader->path,
                      reader->line, refused, plural(refused), placed->name, refusal.message);
    return good;
}

static bool leave_out(const json_reader *reader, const failure *why)
{
    print_warning("%s:%zu: this place is left out: %s", reader->path, reader->line, why->message);
    return true;
}

static bool use_place(making *self, place *at, const json_reader *reader, failure *why)
{
    const char *named_driver = json_text_at(at->stencil, "driver", self->owner->calls.name);
    if (strcmp(named_driver, self->owner->calls.name) != 0)
        return bad_input(why, "driver: the place is for \"%.80s\", and --driver names \"%s\"",
                         named_driver, self->owner->calls.name);
    bool has_rfc = json_object_get(at->settings, "rfc");
    if (!self->is_users_file && has_rfc && !names_given_rfc(self, at->settings) &&
        !names_given_rfc(self, at->stencil))
        return true;
    rule *placed = placed_rule(self, at, why);
    if (!placed && self->is_users_file)
        return failed_at(why, "grammar.rule: ");
    if (!placed)
        return !has_rfc || leave_out(reader, why);
    list strings = {0};
    bool used = place_prepare(at, &self->rules, placed, why);
    if (used && find_boundaries(&self->rules, placed, &at->examples, &strings, why))
        used = add_cases(self, at, placed, &strings, reader, why);
    else if (used)
        used = placed->shortest > MAX_STRING_SIZE && leave_out(reader, why);
    list_free(&strings, boundary_string_free);
    return used;
}

static bool use_places(making *self, const char *path, failure *why)
{
    json_reader reader;
    json_t *written, *earlier = json_object();
    bool good = json_reader_open(&reader, path, why);
    while (good && (good = json_reader_next(&reader, &written, why)) && written) {
        place at;
        good = (place_open(&at, written, earlier, why) && use_place(self, &at, &reader, why)) ||
               json_reader_locate(&reader, why);
        place_close(&at);
        json_decref(written);
    }
    json_reader_close(&reader);
    json_decref(earlier);
    return good;
}

bool grammar_make_cases(spec_library *library, const list *specs, const driver *owner,
                        const char *places_path, json_t *cases, failure *why)
{
    char *path = places_path ? copy_text(places_path) : grammar_places_of(owner);
    if (!path)
        return true;
    making self = {.specs = specs, .owner = owner, .is_users_file = places_path, .cases = cases};
    grammar_open(&self.rules, library, specs);
    bool made = use_places(&self, path, why);
    grammar_warn(&self.rules);
    grammar_close(&self.rules);
    free(path);
    return made;
}
