/* For `explore`: changes to one request of a stream that leave the stream in step. The engine's own
 * mutations then work on the edges of what these bring. */
#ifndef STREAM_MUTATE_H
#define STREAM_MUTATE_H

#include "kit/mutating.h"

mutation mutate_stream;
/* A stream that stops short costs as much as a hundred others, so only some are sent. */
bool is_worth_the_wait(const void *prepared);

#endif
