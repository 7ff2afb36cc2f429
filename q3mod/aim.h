/* Carries out a decision's turn, as fast and as truly as the seat's limits allow. */
#pragma once

#include "dice.h"
#include "game.h"
#include "protocol.h"

typedef struct {
    float turn, pitch;        /* what is left to turn, and the pitch to reach */
    float sweep, sweep_pitch; /* added to those from `sweep_time` on */
    int sweep_time;
} pb_aim_t;

/* Once per decision. With no limits, the turn is exact and immediate. */
pb_aim_t pb_aim_plan(const pb_command_t *command, int client, const pb_limits_t *limits,
                     pb_dice_t *dice);

/* Once per frame: moves the angles of the player's command on. */
void pb_aim_step(pb_aim_t *aim, int client, const pb_limits_t *limits, int32_t angles[3]);

static inline int pb_angle_to_short(float degrees) {
    return (int)lrintf(degrees * (65536.0f / 360));
}
