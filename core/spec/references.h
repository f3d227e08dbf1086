#ifndef SPEC_REFERENCES_H
#define SPEC_REFERENCES_H

#include "spec/spec.h"

/* The sections that a one-line sentence of the document names, as a list of cites: "Sections 4.1
 * and 4.2", "Appendix C", "Section 3 of [HTTP]", "RFC 5322 [4], Section 3.6". */
json_t *sentence_references(const spec *document, const char *sentence);
/* The first RFC that the text names from `*at` on, as "RFC 5322", "[RFC5322]" or by a label of the
 * document's references, such as "[URI]"; or 0. Moves `*at` past it. */
long next_rfc_named(const spec *document, const char **at);

#endif
