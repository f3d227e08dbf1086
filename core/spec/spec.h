/* A specification, cut into sections: an RFC's text, or a user's Markdown or plain text. */
#ifndef SPEC_SPEC_H
#define SPEC_SPEC_H

#include "base/json.h"

enum { MAX_SPEC_SIZE = 16 << 20, MAX_SECTIONS = 10000 };

typedef struct {
    char *number; /* "4.1.2", "A.1" */
    char *title;
    char *text; /* from its heading to the next one, without page breaks */
    bool has_body;
    size_t first_line; /* an index into the document's lines */
} spec_section;

typedef struct {
    unsigned rfc; /* 0 for a user's own */
    char *name;   /* "RFC 5321", or the file's name without its ending */
    char *path;
    bool is_users_file; /* named by its path, so that a number will not find it again */
    list sections;
    spec_section *preamble; /* section "0": what a user's own says ahead of its first; or NULL */
    list lines;             /* all of the text, without page breaks */
    size_t *line_numbers;   /* where each of them stands in the file */
} spec;

/* NULL, with the cause, for a PDF or an HTML page. A text with no headings is all preamble. */
MUST_CHECK spec *spec_parse(const char *text, size_t size, const char *path, failure *why);
MUST_CHECK spec *spec_read(const char *path, failure *why);
void spec_free(void *document);

/* NULL if there is none. */
const spec_section *spec_section_numbered(const spec *document, const char *number);
/* Whether `number` is `parent` or lies under it. */
bool section_is_within(const char *number, const char *parent);
/* {"rfc": 5321, "section": ...} or {"spec": NAME, "section": ...}. */
json_t *spec_cite(const spec *document, const char *number);
/* "RFC 5321" or NAME, from such an object. To free(). */
char *cited_spec_name(const json_t *cite);

#endif
