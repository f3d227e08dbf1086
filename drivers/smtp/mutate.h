#ifndef SMTP_MUTATE_H
#define SMTP_MUTATE_H

#include "kit/mutating.h"

mutation mutate;
bool worth_sending(const void *prepared);

#endif
