/* The changes that a search can make only with a knowledge of TLS, QUIC and HTTP/3. */
#ifndef QUIC_MUTATE_H
#define QUIC_MUTATE_H

#include "kit/mutating.h"

mutation mutate_case;
bool is_worth_sending(const void *prepared);

#endif
