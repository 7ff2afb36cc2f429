#include "aim.h"

#include "vector.h"

static float pitch_of(int client) { return -pb_player(client)->view_angles[Q3_PITCH]; }

pb_aim_t pb_aim_plan(const pb_command_t *command, int client, const pb_limits_t *limits,
                     pb_dice_t *dice) {
    pb_aim_t aim = {
        .turn = pb_within(command->turn, 180),
        .pitch = pb_within(command->pitch, 90),
        .sweep = pb_within(command->sweep, 180),
        .sweep_pitch = pb_within(command->sweep_pitch, 180),
        .sweep_time = pb_game.time + PB_FRAME_MSEC,
    };
    if (!limits) return aim;
    float asked =
        hypotf(aim.turn, aim.pitch - pitch_of(client)) + hypotf(aim.sweep, aim.sweep_pitch);
    float turned = fminf(asked, limits->turn_rate * PB_DECISION_MSEC / 1000);
    float error = limits->aim_error + limits->turn_error * turned;
    if (command->attack > 0) error += limits->fire_error;
    /* A turn too long for one decision ends where the limit stops it, and is off from there. */
    float share = asked > turned ? turned / asked : 1;
    aim.turn = aim.turn * share + error * pb_normal(dice);
    aim.pitch += (pitch_of(client) - aim.pitch) * (1 - share) + error * pb_normal(dice);
    aim.sweep *= share;
    aim.sweep_pitch *= share;
    return aim;
}

void pb_aim_step(pb_aim_t *aim, int client, const pb_limits_t *limits, int32_t angles[3]) {
    if (pb_game.time - pb_game.frame_msec >= aim->sweep_time) {
        aim->turn += aim->sweep;
        aim->pitch += aim->sweep_pitch;
        aim->sweep = aim->sweep_pitch = 0;
    }
    float turn = aim->turn, pitch = fminf(fmaxf(aim->pitch, -90), 90);
    if (limits) {
        float tilt = pitch - pitch_of(client), asked = hypotf(turn, tilt);
        float most = limits->turn_rate * (float)pb_game.frame_msec / 1000;
        if (asked > most) {
            turn *= most / asked;
            pitch -= tilt * (1 - most / asked);
        }
    }
    aim->turn -= turn;
    angles[Q3_YAW] = (angles[Q3_YAW] + pb_angle_to_short(turn)) & 0xffff;
    angles[Q3_PITCH] =
        (pb_angle_to_short(-pitch) - pb_player(client)->delta_angles[Q3_PITCH]) & 0xffff;
}
