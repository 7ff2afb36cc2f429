/* Shared memory where the hub and its forked matches take turns: the matches write observations
 * and sleep, the hub writes commands and wakes them all with one system call. */
#pragma once

#include <stdatomic.h>

#include "request.h"
#include "world.h"

typedef struct {
    _Atomic uint32_t turn;    /* counts the hub's wake-ups */
    _Atomic uint32_t running; /* matches that have yet to report in this turn */
    bool limits_change;       /* in this turn */
    /* Each array is filled from its start, match by match, so a small batch touches few pages. */
    pb_command_t commands[PB_MAX_MATCHES * PB_MAX_SEATS];
    pb_limits_t limits[PB_MAX_MATCHES * PB_MAX_SEATS];
    pb_state_t states[PB_MAX_MATCHES * PB_MAX_SEATS];
    uint8_t cells[PB_MAX_SEATS][PB_MAX_MATCHES * PB_MAX_GRID_SIZE * PB_MAX_GRID_SIZE];
    float worlds[PB_MAX_SEATS][PB_MAX_MATCHES * PB_MAX_WORLD_FLOATS];
} pb_board_t;

pb_board_t *pb_board_create(void);

/* The hub's half. pb_board_collect returns false if a match is still running after the wait. */
void pb_board_release(pb_board_t *board, int matches);
bool pb_board_collect(pb_board_t *board, int timeout_msec);

/* A match's half: reports, and returns in the next turn. */
void pb_board_report(pb_board_t *board);
