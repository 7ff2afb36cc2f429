/* What crosses the wire. The records come from pybridge/schema.toml. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "schema.h"

enum { PB_MAX_COLUMNS = 16, PB_MAX_NAME = 32, PB_MAX_REACTION_MSEC = 900 };
enum { PB_CELL_FILLED = 0, PB_CELL_EMPTY = 1, PB_CELL_OPPONENT = 20 };

typedef struct {
    int size; /* cells a side; 0 for no grid */
    float width;
    bool limited; /* it senses the whole game within these limits, in place of the papers' senses */
    pb_limits_t limits;
} pb_sensor_t;

static inline size_t pb_cells(const pb_sensor_t *sensor) {
    return (size_t)(sensor->size * sensor->size);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "wire byte order");
