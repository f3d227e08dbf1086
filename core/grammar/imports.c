#include "grammar/imports.h"

#include "base/text.h"
#include "grammar/parser.h"
#include "spec/references.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each RFC that is tried may be a download, so few are. */
enum { MAX_RFCS_TRIED = 8, MAX_RFCS_KNOWN = 64, MAX_LEADS = 200, MAX_LEAD_SIZE = 4000 };

enum { MAX_SEARCHES = 300 };

typedef struct {
    grammar *owner;
    const rule *user;
    const char *name;
    long tried[MAX_RFCS_TRIED];
    size_t tried_count;
    char *obstacle; /* why the first RFC that could not be had could not */
} search;

/* These only define the notation and the core rules, which are built in. */
static bool defines_abnf(long rfc)
{
    return rfc == 2234 || rfc == 4234 || rfc == 5234 || rfc == 7405;
}

static rule *find_in_rfc(search *self, long rfc)
{
    if (defines_abnf(rfc) && rule_set_find(self->owner->core, self->name))
        return rule_set_find(self->owner->core, self->name);
    bool skipped = defines_abnf(rfc) || rfc == self->user->set->document->rfc ||
                   self->tried_count == MAX_RFCS_TRIED ||
                   self->owner->sets.count + json_object_size(self->owner->unavailable) >
                       self->owner->given_count + MAX_RFCS_KNOWN;
    for (size_t i = 0; i < self->tried_count; i++)
        skipped |= self->tried[i] == rfc;
    if (skipped)
        return NULL;
    self->tried[self->tried_count++] = rfc;
    failure why;
    const rule_set *set = grammar_rules_of_rfc(self->owner, rfc, &why);
    if (!set && !self->obstacle)
        self->obstacle = copy_text(why.message);
    return set ? rule_set_find(set, self->name) : NULL;
}

static rule *find_in_rfcs_named(search *self, const char *text)
{
    rule *found = NULL;
    for (long rfc; !found && (rfc = next_rfc_named(self->user->set->document, &text));)
        found = find_in_rfc(self, rfc);
    return found;
}

static rule *find_in_given(const search *self)
{
    for (size_t i = 0; i < self->owner->given_count; i++) {
        rule *found = rule_set_find(self->owner->sets.items[i], self->name);
        if (!found || found->set == self->user->set || found->only_adds)
            continue;
        /* Two rules that are only prose would otherwise stand for each other. */
        bool is_prose = found->body && found->body->kind == TERM_PROSE;
        if (!is_prose || strcasecmp(self->name, self->user->name) != 0)
            return found;
    }
    return NULL;
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '-' || c == '_';
}

static const char *find_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[size]))
            return at;
    return NULL;
}

static bool speaks_of_grammar(const char *paragraph)
{
    static const char *const words[] = {"ABNF",        "BNF",   "erminal", "not defined",
                                        "productions", "rules", "mport",   "rammar"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(paragraph, words[i]))
            return true;
    return false;
}

static void add_lead(rule_set *set, const buffer *paragraph, bool near_rules)
{
    const char *text = buffer_text(paragraph);
    if (set->leads.count < MAX_LEADS && paragraph->size < MAX_LEAD_SIZE &&
        (near_rules || strstr(text, "BNF")) && next_rfc_named(set->document, &text))
        list_add(&set->leads, copy_text(paragraph->data));
}

/* A lead is a paragraph that names an RFC, and stands near rules or speaks of ABNF. */
static void gather_leads(rule_set *set)
{
    const spec *document = set->document;
    json_t *with_rules = json_object();
    for (size_t i = 0; i < set->rules.count; i++)
        json_object_set_new(with_rules, ((rule *)set->rules.items[i])->section, json_true());
    buffer paragraph = {0};
    for (size_t i = 0; i <= document->sections.count; i++) {
        const spec_section *section = i ? document->sections.items[i - 1] : document->preamble;
        if (!section || strcasestr(section->title, "references"))
            continue;
        bool near_rules = json_object_get(with_rules, section->number) ||
                          strcasestr(section->title, "syntax") || strstr(section->title, "BNF");
        for (const char *c = section->text; *c; c++) {
            if (!isspace((unsigned char)*c) || !isspace((unsigned char)c[1]))
                buffer_add(&paragraph, *c == '\n' ? " " : c, 1);
            if (*c == '\n' && (c[1] == '\n' || !c[1])) {
                add_lead(set, &paragraph, near_rules);
                buffer_resize(&paragraph, 0);
            }
        }
    }
    buffer_free(&paragraph);
    json_decref(with_rules);
}

/* A paragraph that has the name, as in "msg-id is defined in RFC 5322", goes before one that only
 * says where the grammar's other rules are from. */
static rule *find_by_leads(search *self)
{
    rule_set *set = self->user->set;
    if (set->searches++ >= MAX_SEARCHES)
        return NULL;
    if (set->searches == 1)
        gather_leads(set);
    rule *found = NULL;
    for (size_t i = 0; !found && i < set->leads.count; i++) {
        const char *lead = set->leads.items[i], *mention = find_word(lead, self->name);
        if (mention && !(found = find_in_rfcs_named(self, mention)))
            found = find_in_rfcs_named(self, lead);
    }
    for (size_t i = 0; !found && i < set->leads.count; i++)
        if (speaks_of_grammar(set->leads.items[i]))
            found = find_in_rfcs_named(self, set->leads.items[i]);
    return found;
}

/* Ends the search. `complaint` follows the name of the rule that needs the missing one. */
static rule *stand_in(search *self, char *complaint)
{
    const rule *user = self->user;
    rule *unknown = rule_new(user->set, self->name, strlen(self->name), user->line, user->section);
    unknown->problem = message_at(user->set, user->line, "%.80s %s%s%s", user->name, complaint,
                                  self->obstacle ? "; " : "", text_or(self->obstacle, ""));
    free(complaint);
    return unknown;
}

static rule *find_elsewhere(grammar *owner, const rule *user, const char *name, const char *verb)
{
    search self = {owner, user, name, .obstacle = NULL};
    rule *found = find_in_given(&self);
    found = found ? found : find_by_leads(&self);
    if (!found)
        found = stand_in(&self, format_text("%s %.80s, which is undefined", verb, name));
    free(self.obstacle);
    return found;
}

rule *rule_extended_by(grammar *self, const rule *addition)
{
    return find_elsewhere(self, addition, addition->name, "adds with =/ to");
}

static rule *find_at_home(const grammar *self, const rule *user, const char *name)
{
    rule *own = rule_set_find(user->set, name);
    return own ? own : rule_set_find(self->core, name);
}

static rule *rule_of_name(grammar *self, const term *name)
{
    rule_set *set = name->home->set;
    rule *found = find_at_home(self, name->home, name->text);
    if (!set->borrowed)
        set->borrowed = allocate(sizeof *set->borrowed);
    if (!found && !(found = rule_set_find(set->borrowed, name->text))) {
        found = find_elsewhere(self, name->home, name->text, "uses");
        rule_set_add(set->borrowed, found);
    }
    return found;
}

static bool opens_with_any(const char *text, const char *const *openings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncasecmp(text, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

/* The name that prose imports, to free(): "host" from <host, see [URI]>, and the rule's own from
 * <defined in RFC 3986>. NULL for prose that describes, as in <any CHAR but ";">. */
static char *name_imported_by(const term *prose)
{
    static const char *const pointers[] = {
        "see ",      "as defined ", "defined ",   "from ",         "as in ",   "in ",
        "imported ", "of RFC",      "specified ", "as specified ", "section ", "RFC",
        "[",         "as per ",     "rule ",      "production "};
    const char *text = prose->text + (*prose->text == '"');
    size_t size = name_size(text);
    const char *after = text + size + strspn(text + size, "\",:;( ");
    if (prose == prose->home->body && opens_with_any(text, pointers, COUNT_OF(pointers)))
        return copy_text(prose->home->name);
    if (size && (!*after || opens_with_any(after, pointers, COUNT_OF(pointers))))
        return format_text("%.*s", (int)size, text);
    return NULL;
}

static rule *find_import(search *self, const term *prose)
{
    const char *text = prose->text;
    rule *found = NULL;
    if (next_rfc_named(self->user->set->document, &text))
        found = find_in_rfcs_named(self, prose->text);
    else if (strcasecmp(self->name, self->user->name) == 0 ||
             !(found = find_at_home(self->owner, self->user, self->name)))
        found = find_in_given(self);
    return found;
}

static rule *rule_of_prose(grammar *owner, const term *prose)
{
    char *name = prose->size < MAX_LEAD_SIZE ? name_imported_by(prose) : NULL;
    search self = {owner, prose->home, text_or(name, prose->home->name), .obstacle = NULL};
    rule *found = name ? find_import(&self, prose) : NULL;
    if (!found && prose == prose->home->body) {
        /* A user's file can spell out a rule that its specification leaves to prose. */
        found = find_in_given(&(search){owner, prose->home, prose->home->name, .obstacle = NULL});
        found = found || !name ? found : rule_set_find(owner->core, prose->home->name);
    }
    if (!found && self.tried_count)
        found = stand_in(&self, format_text("imports %.80s from RFC %ld%s", name, self.tried[0],
                                            self.obstacle ? "" : ", which has no such rule"));
    else if (!found)
        found = stand_in(
            &self, format_text("has the prose <%.120s>, which makes no strings", prose->text));
    free(self.obstacle);
    free(name);
    return found;
}

rule *rule_meant_by(grammar *self, const term *reference)
{
    return reference->kind == TERM_NAME ? rule_of_name(self, reference)
                                        : rule_of_prose(self, reference);
}
