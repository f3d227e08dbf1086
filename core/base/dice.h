/* Random numbers that a seed repeats on any machine (SplitMix64). They resist no attack. */
#ifndef BASE_DICE_H
#define BASE_DICE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} dice;

static inline uint64_t scramble(uint64_t number)
{
    number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    number = (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb);
    return number ^ number >> 31;
}

/* From 0 to one less than `below`; or 0 if that is 0. */
static inline uint64_t roll(dice *from, uint64_t below)
{
    from->state += UINT64_C(0x9e3779b97f4a7c15);
    return below ? scramble(from->state) % below : 0;
}

static inline bool roll_one_in(dice *from, uint64_t chances)
{
    return roll(from, chances) == 0;
}

#endif
