/* One duel, played in its own fork of the warmed-up server. */
#pragma once

#include "board.h"
#include "seat.h"

typedef struct {
    const pb_setup_t *setup;
    const pb_start_t *start;
    pb_board_t *board;
    int index;
    pb_seat_t seats[PB_SIDES];
} pb_match_t;

/* Side 0 becomes client 0, which moves and fires first in each frame. */
void pb_match_seat_players(pb_match_t *match);

/* Respawns both players under the match's seed, and waits for the first decision. */
void pb_match_begin(pb_match_t *match);

/* Runs one frame. After every second one, waits for the next decision. */
void pb_match_frame(pb_match_t *match);
