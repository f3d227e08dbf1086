/* For `explore`: changes to one request of a stream that leave the stream in step. The engine's own
 * mutations then work on the edges of what these bring. */
#ifndef STREAM_MUTATE_H
#define STREAM_MUTATE_H

#include "kit/mutating.h"

mutation mutate_stream;

#endif
