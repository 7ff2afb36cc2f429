/* Every seat of the game, and the one way to step them, in training and live. */
#pragma once

#include "seat.h"

extern pb_seat_t pb_seats[Q3_MAX_CLIENTS];

/* A frame is these two, in this order. */
void pb_seats_steer(void);
void pb_seats_run_frame(void);

/* Call whenever the game links an entity. It does so before any change of score, at which an agent
 * that is moving without its bot flag would be counted as a voter. */
void pb_seats_restore_flag(void);

/* Takes the engine's call for a player whose command has arrived. */
intptr_t pb_seats_think(int client);
