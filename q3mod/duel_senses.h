/* The grid and the senses of the papers' agents, which see all round and with no delay. */
#pragma once

#include "seat.h"

/* Fills the state's senses and elevation, for a living player. */
void pb_duel_senses(pb_seat_t *seat, pb_state_t *state, uint8_t *cells);
