/* Finds specifications, and keeps each once it is read. */
#ifndef SPEC_LIBRARY_H
#define SPEC_LIBRARY_H

#include "spec/spec.h"

/* Starts zeroed. An RFC is looked for as rfcNNNN.txt in `folder` (or $CORNERCASE_RFC_DIR), then in
 * the cache, then at the RFC Editor (or under $CORNERCASE_RFC_URL). */
typedef struct {
    const char *folder;
    bool offline;
    bool takes_plain_text; /* a user's file needs no headings, as one of ABNF has none */
    list loaded;
    json_t *missing; /* the names that were warned of */
} spec_library;

/* `name` is a file, or an RFC as "5321", "rfc5321" or "RFC 5321". The library owns the result. */
MUST_CHECK const spec *library_open(spec_library *library, const char *name, failure *why);
/* The document that a cite names; a user's own must have been opened. One that cannot be had is
 * tried and warned of once. */
const spec *library_cited_or_warn(spec_library *library, const json_t *cite);
/* The same, but it never fetches or warns. */
const spec *library_cited_at_hand(spec_library *library, const json_t *cite);
/* The sentence that an entry of `cites` marks, to free(). Never fetches: NULL if the entry has no
 * mark or the text is not at hand. */
char *library_cited_sentence(spec_library *library, const json_t *cite);
void library_free(spec_library *library);

#endif
