/* Random numbers that leave the game's own untouched (SplitMix64). */
#pragma once

#include <math.h>
#include <stdint.h>

typedef uint64_t pb_dice_t;

/* From 0 up to, but not including, 1. */
static inline float pb_uniform(pb_dice_t *dice) {
    uint64_t bits = *dice += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (float)((bits ^ bits >> 31) >> 40) / (1 << 24);
}

static inline float pb_normal(pb_dice_t *dice) {
    float radius = sqrtf(-2 * logf(1 - pb_uniform(dice)));
    return radius * cosf(2 * (float)M_PI * pb_uniform(dice));
}
