/* From a file's bytes to clean lines. */
#ifndef SPEC_PAGES_H
#define SPEC_PAGES_H

#include "base/buffer.h"
#include "base/error.h"

/* Adds the lines, each to free(): valid UTF-8, with no byte-order mark, line ending, trailing
 * space, page footer or page header. Refuses what is not plain text. */
MUST_CHECK bool lines_from_text(const char *text, size_t size, list *lines, failure *why);
/* The same, and `numbers` gets a size_t for each line: its number in the file. */
MUST_CHECK bool numbered_lines_from_text(const char *text, size_t size, list *lines,
                                         buffer *numbers, failure *why);

#endif
