/* What the libFuzzer harnesses share. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "engine/plugin.h"

#include <stdint.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#define REQUIRE(truth) ((truth) ? (void)0 : broken(#truth))
_Noreturn void broken(const char *promise);

/* The bytes as a string with no room to spare, so that a read past its end is seen. To free(). */
char *exact_text(const void *data, size_t size);
/* The path of a file in memory that holds these bytes until the next call. */
const char *file_holding(const void *data, size_t size);
/* The library that the variable FUZZ_DRIVER names. */
const driver *fuzzed_driver(void);

#endif
