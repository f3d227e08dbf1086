/* What follows from where a target runs. */
#ifndef TARGET_KIND_H
#define TARGET_KIND_H

#include "target/target.h"

/* Sets `kind` and the defaults that go with it, and refuses keys that do not fit it. */
MUST_CHECK bool kind_read(target *loaded, failure *why);
/* For a version of another kind than its original: drops what describes only the original. */
void kind_drop_foreign_keys(json_t *inherited, const char *kind);
/* Fails, with the description's advice, if one of its `programs` is not on PATH. */
MUST_CHECK bool kind_find_programs(const target *described, failure *why);
/* A new object of the template values that only some kinds have. */
json_t *kind_values(const target *described);

#endif
