/* The floor and the cover around a player in a fight: what one who knows the map knows. */
#pragma once

#include "game.h"
#include "protocol.h"

typedef struct {
    q3_vec3 threat; /* where it last saw the nearest opponent */
    int until_time, hurt_until_time;
} pb_surroundings_t;

/* Fills in `room` and `cover`. Of opponents it uses only the late rows that the policy gets too. */
void pb_surroundings_sense(pb_surroundings_t *memory, int client, const pb_player_t *players,
                           bool held_up, pb_own_t *own);
