/* A shortcut for the grid on a real map. Nearly all of its rays miss every solid by a margin, or go
 * deep into one. That is worked out for many at a time, and only the rest need the engine. */
#pragma once

#include "protocol.h"
#include "view.h"

typedef enum { PB_CLEAR, PB_DOUBTFUL, PB_BLOCKED } pb_verdict_t;

/* Each cell has a level ray, and rays to points above it, which rise by multiples of a slope. */
enum { PB_TIERS = 3 };

/* Gives each cell's verdicts, in the grid's order. Without the map's solids all are doubtful. */
void pb_fan_judge(const pb_view_t *view, const pb_sensor_t *sensor, float slope,
                  uint8_t verdicts[][PB_TIERS]);
