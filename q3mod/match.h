/* One match, played in its own fork of the warmed-up server. Seat n is client n. */
#pragma once

#include "board.h"

typedef struct {
    const pb_setup_t *setup;
    const pb_start_t *start;
    pb_board_t *board;
    int index;
} pb_match_t;

void pb_match_seat_players(const pb_match_t *match);

/* Before forking: works out once what every match of the batch will need. */
void pb_match_prepare(const pb_match_t *match);

/* Respawns every player under the match's seed, and waits for the first decision. */
void pb_match_begin(const pb_match_t *match);

/* Runs one frame. After every second one, waits for the next decision. */
void pb_match_frame(const pb_match_t *match);
