/* The grid of traces around a player. Row 0 is furthest ahead, column 0 furthest left. */
#pragma once

#include "protocol.h"
#include "view.h"

typedef struct {
    float x, y, half_width;
} pb_column_t;

/* The floor plan of a generated room: a square about the origin, with full-height columns. */
typedef struct {
    float half_width; /* 0 on any other map */
    int column_count;
    pb_column_t columns[PB_MAX_COLUMNS];
} pb_room_t;

extern pb_room_t pb_room;

/* Fills size * size cells with PB_CELL_EMPTY or PB_CELL_FILLED. */
void pb_grid_trace(const pb_view_t *view, const pb_sensor_t *sensor, uint8_t *cells);

/* Marks an opponent at this position, if the grid reaches that far. */
void pb_grid_mark(const pb_view_t *view, const pb_sensor_t *sensor, const q3_vec3 position,
                  uint8_t *cells);
