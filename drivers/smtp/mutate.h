#ifndef SMTP_MUTATE_H
#define SMTP_MUTATE_H

#include "kit/mutating.h"

mutation mutate;

#endif
