/* What can be said of a message, and the rule that says what a recipient then does. */
#ifndef STREAM_TRAITS_H
#define STREAM_TRAITS_H

#include "kit/bytes.h"

/* The most telling comes first: a fault is named after a message's first trait that fits it. */
typedef enum trait {
    /* The message has no end that the grammar knows. */
    BAD_LENGTH,
    LENGTHS_DIFFER,
    NO_CODING,
    CHUNKED_NOT_LAST,
    BAD_CHUNK_SIZE,
    SPACE_AFTER_SIZE,
    LF_IN_CHUNK_LINE,
    UNBOUNDED_EXTENSION,
    BAD_EXTENSION,
    LF_AFTER_DATA,
    JUNK_AFTER_DATA,
    NO_REQUEST_LINE,
    /* It has not all come. */
    HUGE_LENGTH,
    HUGE_CHUNK,
    CUT_SHORT,
    /* It is invalid, but its end is plain. */
    SPACE_BEFORE_COLON,
    TRAILER_WITHOUT_COLON,
    NO_HOST,
    TWO_HOSTS,
    BAD_HOST,
    LINE_WITHOUT_COLON,
    BAD_FIELD_NAME,
    CHUNKED_PARAMETER,
    BAD_VERSION,
    SPACE_IN_TARGET,
    BAD_METHOD,
    BAD_TARGET,
    /* A recipient may refuse it, or take it in the way that the RFC says. */
    CODING_IN_OLD_VERSION,
    LENGTH_AND_CODING,
    CHUNKED_TWICE,
    OTHER_CODING,
    LENGTH_LIST,
    SPACE_BEFORE_FIELDS,
    FOLD,
    BARE_CR,
    NUL_IN_VALUE,
    BARE_LF,
    LOOSE_REQUEST_LINE,
    LATER_VERSION,
    UPGRADE,
    EXPECTATION,
    UNCALLED_FOR_CONTENT,
    EMPTY_LINES,
    /* It is valid. */
    SPACE_IN_EXTENSION,
    EXTENSION,
    TRAILER,
    EMPTY_CODING_ELEMENT,
    TAB_BESIDE_VALUE,
    EMPTY_LINE,
    ABSOLUTE_FORM,
    CHUNKED,
    SIZED,
    CLOSE_AMONG_NON_TOKENS, /* its field is not, but the option can be made out */
    CLOSE_OPTION,
    OLD_VERSION,
    /* Valid or not, a server may have reasons of its own to refuse it. */
    UNUSUAL,
    NO_CONTENT,
    TRAIT_COUNT
} trait;

typedef uint64_t trait_set;

#define TRAIT(one) ((trait_set)1 << (one))
#define TRAITS(first, last) (TRAIT((last) + 1) - TRAIT(first))

#define UNFRAMED_TRAITS TRAITS(BAD_LENGTH, NO_REQUEST_LINE)
#define INVALID_TRAITS TRAITS(SPACE_BEFORE_COLON, BAD_TARGET)
#define VALID_TRAITS (TRAITS(SPACE_IN_EXTENSION, OLD_VERSION) | TRAIT(NO_CONTENT))
/* A message with no others is what every client sends. */
#define PLAIN_TRAITS (TRAIT(CHUNKED) | TRAIT(SIZED) | TRAIT(NO_CONTENT))
/* After a request with one of these, the connection must close. */
#define CLOSING_TRAITS                                                                             \
    (TRAIT(CODING_IN_OLD_VERSION) | TRAIT(LENGTH_AND_CODING) | TRAIT(CLOSE_OPTION) |               \
     TRAIT(CLOSE_AMONG_NON_TOKENS) | TRAIT(OLD_VERSION))

typedef struct citation {
    const char *level;
    unsigned rfc;
    const char *section;
    const char *sentence; /* its mark, as in docs/cases.md; or NULL */
} citation;

typedef struct trait_rule {
    const char *words; /* they follow "a request with" */
    citation recipient;
    citation sender; /* the rule against passing it on; zeroed if there is none */
    bool framing;    /* it bears on where the message ends */
} trait_rule;

const trait_rule *rule_of(trait one);
/* The set must not be empty. */
trait first_trait(trait_set traits);
/* Those that no sender may pass on. */
trait_set malformed_traits(trait_set traits);
trait_set framing_traits(trait_set traits);

#endif
