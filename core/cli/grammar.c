#include "base/bytes.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/catalog.h"
#include "cli/commands.h"
#include "grammar/boundaries.h"
#include "grammar/suite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    list names, specs;
    bool lists, prints_strings;
    const char *rule_name, *driver_name, *places_path, *out;
    spec_library library;
    catalog known;
} grammar_command;

static bool check_form(const grammar_command *self, failure *why)
{
    bool wants_strings = self->prints_strings || self->rule_name;
    bool wants_suite = self->driver_name || self->places_path || self->out;
    if (self->lists + wants_strings + wants_suite != 1)
        return bad_input(why, "give one of --list, --rule NAME --strings, and --driver NAME --out "
                              "FILE; to put a rule in a case of your own, add --places FILE");
    if (wants_strings && !self->rule_name)
        return bad_input(why, "--strings needs --rule NAME");
    if (wants_suite && !self->driver_name)
        return bad_input(why, "--driver is required; `cornercase drivers` lists the names");
    return !wants_suite || self->out || bad_input(why, "--out FILE is required");
}

static bool open_specs(grammar_command *self, failure *why)
{
    for (size_t i = 0; i < self->names.count; i++) {
        const spec *document = library_open(&self->library, self->names.items[i], why);
        if (!document)
            return false;
        bool is_repeated = false;
        for (size_t j = 0; j < self->specs.count; j++)
            is_repeated |= self->specs.items[j] == document;
        if (!is_repeated)
            list_add(&self->specs, document);
    }
    return true;
}

static bool check_has_rules(const grammar *rules, failure *why)
{
    for (size_t i = 0; i < rules->given_count; i++)
        if (((rule_set *)rules->sets.items[i])->rules.count)
            return true;
    return bad_input(why, "%s: no ABNF rules found; a rule is written like: port = 1*DIGIT",
                     ((rule_set *)rules->sets.items[0])->document->path);
}

static bool list_rules(grammar *rules, failure *why)
{
    list all = {0};
    json_t *printed = json_object();
    for (size_t i = 0; i < rules->given_count; i++) {
        const rule_set *set = rules->sets.items[i];
        if (!set->rules.count && rules->given_count > 1)
            print_warning("%s: no ABNF rules found", set->document->path);
        for (size_t j = 0; j < set->rules.count; j++) {
            const rule *next = set->rules.items[j];
            list_add(&all, next);
            if (!json_object_get(printed, next->name))
                puts(next->name);
            json_object_set_new(printed, next->name, json_true());
        }
    }
    bool listed = file_flush(stdout, "standard output", why);
    grammar_prepare(rules, &all);
    grammar_warn(rules);
    json_decref(printed);
    list_free(&all, NULL);
    return listed && check_has_rules(rules, why);
}

static bool print_strings(grammar *rules, const char *name, failure *why)
{
    rule *whole = check_has_rules(rules, why) ? grammar_rule_named(rules, name, why) : NULL;
    list strings = {0};
    bool found = whole && find_boundaries(rules, whole, &(list){0}, &strings, why);
    if (found || !whole)
        grammar_warn(rules);
    for (size_t i = 0; found && i < strings.count; i++) {
        const boundary_string *string = strings.items[i];
        json_t *line =
            json_pack("{so sb ss}", "text", bytes_to_json(string->text.data, string->text.size),
                      "valid", string->side != LABEL_INVALID, "why", string->why);
        if (string->side == LABEL_RECIPIENT_ONLY)
            json_object_set_new(line, "recipient_only", json_true());
        buffer text = {0};
        json_add(&text, line);
        puts(text.data);
        buffer_free(&text);
        json_decref(line);
    }
    list_free(&strings, boundary_string_free);
    return found && file_flush(stdout, "standard output", why);
}

static bool explain_no_cases(const grammar_command *self, const driver *owner, failure *why)
{
    if (self->places_path)
        return bad_input(why, "%s: its places make no case", self->places_path);
    char *path = grammar_places_of(owner);
    failure_set(why, STATUS_BAD_INPUT,
                "the driver %s has no place for these rules%s%s; --places FILE puts a rule in a "
                "case of your own, as docs/grammar.md shows",
                self->driver_name, path ? " in " : "", text_or(path, ""));
    free(path);
    return false;
}

static bool write_cases(const char *path, const json_t *cases, failure *why)
{
    buffer lines = {0};
    size_t count = json_array_size(cases), invalid = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *next = json_array_get(cases, i);
        invalid += ends_with(json_text_at(next, "tag", ""), "_Negative");
        json_add(&lines, next);
        buffer_add_text(&lines, "\n");
    }
    bool to_output = strcmp(path, "-") == 0;
    if (to_output)
        fputs(lines.data, stdout);
    bool written = to_output ? file_flush(stdout, "standard output", why)
                             : file_replace(path, lines.data, lines.size, why);
    if (written && !to_output) {
        printf("%zu case%s, %zu inside the grammar and %zu outside it: ", count, plural(count),
               count - invalid, invalid);
        print_safely(stdout, path);
        putchar('\n');
    }
    buffer_free(&lines);
    return written;
}

static bool is_same_file(const char *a, const char *b)
{
    char *first = realpath(a, NULL), *second = b ? realpath(b, NULL) : NULL;
    bool same = first && texts_equal(first, second);
    free(first);
    free(second);
    return same;
}

static bool check_output(const grammar_command *self, failure *why)
{
    struct stat existing;
    if (lstat(self->out, &existing) == 0 && !S_ISREG(existing.st_mode))
        return bad_input(why, "--out %s: not a plain file; - is standard output", self->out);
    bool is_input = is_same_file(self->out, self->places_path);
    for (size_t i = 0; i < self->specs.count; i++)
        is_input |= is_same_file(self->out, ((spec *)self->specs.items[i])->path);
    return !is_input || bad_input(why, "--out %s: that is one of the inputs", self->out);
}

static bool write_suite(grammar_command *self, failure *why)
{
    const driver *owner = NULL;
    if (!check_output(self, why) ||
        !drivers_load(&self->known.driver_paths, &self->known.drivers, why) ||
        !(owner = driver_named(&self->known.drivers, self->driver_name, why)))
        return false;
    json_t *cases = json_array();
    bool written =
        grammar_make_cases(&self->library, &self->specs, owner, self->places_path, cases, why) &&
        (json_array_size(cases) ? write_cases(self->out, cases, why)
                                : explain_no_cases(self, owner, why));
    json_decref(cases);
    return written;
}

static bool show_rules(grammar_command *self, failure *why)
{
    grammar rules;
    grammar_open(&rules, &self->library, &self->specs);
    bool shown =
        self->lists ? list_rules(&rules, why) : print_strings(&rules, self->rule_name, why);
    grammar_close(&rules);
    return shown;
}

int command_grammar(int argc, char **argv)
{
    grammar_command self = {.library.takes_plain_text = true};
    const option options[] = {
        {"driver", "NAME", "Write a suite for this driver", .text = &self.driver_name},
        {"out", "FILE", "Where the suite goes; - is standard output", .text = &self.out},
        {"places", "FILE", "Your own cases with a blank for a rule, in place of the driver's",
         .text = &self.places_path},
        {"list", NULL, "Print the rules' names, and warn of those that cannot be used",
         .flag = &self.lists},
        {"rule", "NAME", "The rule for --strings", .text = &self.rule_name},
        {"strings", NULL, "Print that rule's boundary strings as JSON lines",
         .flag = &self.prints_strings},
        {"rfc-dir", "DIR", "Look here first for rfcNNNN.txt", .text = &self.library.folder},
        {"offline", NULL, "Fetch no RFC", .flag = &self.library.offline},
        DRIVER_PATH_OPTION(self.known),
    };
    const command_line syntax = {
        "grammar SPEC... (--driver NAME --out FILE | --list | --rule NAME --strings)",
        "Makes the strings just inside and just outside the rules of an ABNF grammar, and cases\n"
        "from them. SPEC is an RFC number, or a file: plain ABNF, or a text that has some.",
        options,
        COUNT_OF(options),
        .least_operands = 1,
        .most_operands = SIZE_MAX};
    int status;
    failure why;
    if (parse_command_line(&syntax, argc, argv, &self.names, &status)) {
        bool done = check_form(&self, &why) && open_specs(&self, &why) &&
                    (self.out ? write_suite(&self, &why) : show_rules(&self, &why));
        status = done ? STATUS_DONE : failure_report(&why);
    }
    list_free(&self.names, NULL);
    list_free(&self.specs, NULL);
    library_free(&self.library);
    catalog_free(&self.known);
    return status;
}
