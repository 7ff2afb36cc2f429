/* Geometry. */
#pragma once

#include <math.h>
#include <string.h>

#include "abi.h"

static const float PB_DEGREES = 180 / (float)M_PI;

/* Sets the fields x, y and z of a record, whose names start with this prefix. */
#define PB_SET_XYZ(record, prefix, from) \
    ((record).prefix##x = (from)[0], (record).prefix##y = (from)[1], (record).prefix##z = (from)[2])

static inline void pb_copy(q3_vec3 to, const q3_vec3 from) { memcpy(to, from, sizeof(q3_vec3)); }

static inline float pb_distance(const q3_vec3 a, const q3_vec3 b) {
    float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return sqrtf(x * x + y * y + z * z);
}

/* Not a number, and anything out of range, gives 0. */
static inline float pb_within(float value, float bound) {
    return fabsf(value) <= bound ? value : 0;
}

/* The engine takes a float argument as its bits. */
static inline intptr_t pb_float_bits(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
