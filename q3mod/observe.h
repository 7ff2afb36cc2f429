/* What a seat's player sees, and what it has done. Any player can be observed, without effect. */
#pragma once

#include "seat.h"

/* Call after every frame: notes the keys that the player held in it. */
void pb_observe_keys(pb_seat_t *seat);

/* Call once per decision. The sensor gives the lengths of `cells` and `world`. */
void pb_observe(pb_seat_t *seat, pb_state_t *state, uint8_t *cells, float *world);
