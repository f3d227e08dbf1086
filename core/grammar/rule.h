/* A rule of ABNF, as a tree of terms. */
#ifndef GRAMMAR_RULE_H
#define GRAMMAR_RULE_H

#include "base/memory.h"
#include "spec/spec.h"

#include <stdint.h>

enum { MAX_STRING_SIZE = 70000, MAX_WALK_DEPTH = 1000 };

#define UNBOUNDED UINT32_MAX
/* As a term's `shortest`: it has no string that can be made. */
#define NO_STRING SIZE_MAX

typedef enum {
    TERM_TEXT,
    TERM_RANGE,
    TERM_NAME,
    TERM_PROSE,
    TERM_SEQUENCE,
    TERM_CHOICE,
    TERM_REPEAT,
    TERM_LIST /* a repeat with commas: the "#" of RFC 9110 */
} term_kind;

/* What a term that is always one byte may be. */
typedef struct {
    bool members[256];
    bool ends[256]; /* of the ranges that it is written as */
} byte_class;

typedef struct rule rule;
typedef struct rule_set rule_set;

typedef struct term {
    term_kind kind;
    const char *text; /* a text's bytes, a name, or prose */
    size_t size;
    bool any_case;
    uint32_t least, most;      /* a range's values, or how often `first` comes */
    struct term *first, *next; /* its parts; the next part of its parent */
    const rule *home;          /* the definition that it is written in */

    /* Set by grammar_prepare(). */
    rule *named; /* what a name or prose stands for */
    size_t shortest;
    const byte_class *bytes; /* or NULL */
} term;

struct rule {
    const char *name;
    rule_set *set;
    size_t line;
    const char *section;
    term *body;          /* NULL if what the rule matches is unknown */
    bool only_adds;      /* it is written with "=/" alone, so its start is in another document */
    const char *problem; /* a message with its place; or NULL */

    bool prepared;
    enum { UNSEEN, OPEN, CLOSED } search;
    size_t shortest;
    unsigned visit; /* the last walk that came by */
};

/* The rules of one document. */
struct rule_set {
    const spec *document;
    list rules;         /* in the document's order */
    json_t *index;      /* by lower-case name */
    list remarks;       /* messages about lines that belong to no rule */
    rule_set *borrowed; /* what the names that it does not define were found to mean */
    list leads;         /* the paragraphs that may say where those come from */
    size_t searches;    /* of those */
    bool is_core;       /* DIGIT and the like, which no case cites */
    bool has_unicode;   /* a value is over 255, so values are characters, sent as UTF-8 */
    size_t term_count;
    arena memory; /* of its rules, terms and messages */
};

rule *rule_new(rule_set *set, const char *name, size_t size, size_t line, const char *section);
term *term_new(const rule *home, term_kind kind);
/* Gives the rule more alternatives. */
void rule_extend(rule *extended, term *more);
/* "file:line: " and the rest. It lives as long as the set. */
__attribute__((format(printf, 3, 4))) const char *message_at(rule_set *set, size_t line,
                                                             const char *format, ...);

/* Names ignore case. NULL if the set has none. */
rule *rule_set_find(const rule_set *set, const char *name);
void rule_set_add(rule_set *set, rule *added);
void rule_set_free(void *set);

/* Whether a range's values take more than one byte. */
bool range_is_wide(const term *range);
/* Adds a value as the range's document means it: a byte, or a character in UTF-8. */
void add_range_value(buffer *out, const term *range, uint32_t value);
/* Adds the term as ABNF, on one line. */
void add_term(buffer *out, const term *written);

#endif
