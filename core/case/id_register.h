/* Finds a repeated test_id among any number of cases, in little memory. */
#ifndef CASE_ID_REGISTER_H
#define CASE_ID_REGISTER_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

enum { ID_BUCKETS = 256 };

typedef struct {
    uint32_t file; /* an index into the suite's files */
    uint32_t line;
} case_place;

typedef struct {
    unsigned char hash[16];
    case_place place;
    char id[40]; /* its start, for the message */
} id_entry;

/* Starts zeroed. A bucket that grows large moves to a scratch file. */
typedef struct {
    buffer held[ID_BUCKETS];
    FILE *spilled[ID_BUCKETS];
} id_register;

MUST_CHECK bool id_register_add(id_register *ids, const char *id, case_place place, failure *why);
/* Fails on the first id that repeats an earlier one. */
MUST_CHECK bool id_register_check(id_register *ids, const list *files, failure *why);
void id_register_free(id_register *ids);

#endif
