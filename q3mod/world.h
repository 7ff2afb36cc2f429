/* The whole game as a seat under limits knows it. One row of floats holds its own record, then
 * one for each client, PB_MISSILES missiles and pb_items_rows() items. */
#pragma once

#include "seat.h"

enum {
    PB_MAX_WORLD_FLOATS = (sizeof(pb_own_t) + Q3_MAX_CLIENTS * sizeof(pb_player_t) +
                           PB_MISSILES * sizeof(pb_missile_t) + PB_MAX_ITEMS * sizeof(pb_item_t)) /
                          sizeof(float),
};

/* Learns the map's items and switches, once they have spawned. */
void pb_world_survey(void);
void pb_world_forget(void);

/* Call once per decision, before any seat observes. */
void pb_world_advance(void);

/* The length of a row; 0 for a sensor without limits. */
size_t pb_world_floats(const pb_sensor_t *sensor);

void pb_world_observe(pb_seat_t *seat, float *row, uint8_t *cells);
