/* Hands out the numbers by which a driver rewrites cases to keep them apart. */
#ifndef ENGINE_NUMBERING_H
#define ENGINE_NUMBERING_H

#include <jansson.h>

/* Numbers are unique within a series, and a batch holds cases of one series only. */
enum { CASES_IN_A_SERIES = 2048 };

/* Starts zeroed. */
typedef struct {
    unsigned series; /* from 1 */
    unsigned cases;  /* in this series, with the present one */
    json_t *by_key;
} numbering;

void numbering_begin_case(numbering *numbers);
/* The present case's number: that of an earlier case with the same key, or else its own. The key
 * may be NULL. */
unsigned numbering_take(numbering *numbers, const char *key);
/* The next case begins a new series, and so a new batch. */
void numbering_end_series(numbering *numbers);
void numbering_free(numbering *numbers);

#endif
