#include "match.h"

#include <stdio.h>
#include <stdlib.h>

#include "damage.h"
#include "observe.h"
#include "shortcuts.h"

static bool is_agent(const pb_match_t *match, int side) {
    return !match->setup->sides[side].bot[0];
}

void pb_match_seat_players(pb_match_t *match) {
    for (int side = 0; side < PB_SIDES; side++) {
        const pb_side_t *player = &match->setup->sides[side];
        match->seats[side].client = side;
        if (is_agent(match, side)) {
            pb_seat_connect("agent");
        } else {
            char command[64];
            snprintf(command, sizeof command, "addbot %s %d\n", player->bot, player->skill);
            pb_game.engine(Q3_SEND_CONSOLE_COMMAND, (intptr_t)Q3_EXEC_NOW, command);
        }
        if (!pb_alive(side))
            pb_fail("%s could not join the game", is_agent(match, side) ? "an agent" : player->bot);
    }
}

static void exchange(pb_match_t *match) {
    pb_board_t *board = match->board;
    for (int side = 0; side < PB_SIDES; side++) {
        pb_seat_t *seat = &match->seats[side];
        uint8_t *cells = board->cells[side] + match->index * seat->sensor.size * seat->sensor.size;
        pb_observe(seat, &board->states[match->index][side], cells);
    }
    pb_board_report(board);
    for (int side = 0; side < PB_SIDES; side++)
        if (is_agent(match, side))
            pb_seat_command(&match->seats[side], &board->commands[match->index][side]);
}

void pb_match_begin(pb_match_t *match) {
    const pb_start_t *start = match->start;
    pb_rules = start->rules;
    pb_shortcuts.in_match = true;
    srand(start->seeds[match->index] + 1); /* glibc treats 0 as 1 */
    /* Out of the world first, so that neither blocks a spawn point. */
    for (int side = 0; side < PB_SIDES; side++) pb_game.engine(Q3_UNLINK_ENTITY, pb_entity(side));
    for (int side = 0; side < PB_SIDES; side++) pb_game.stock(Q3_GAME_CLIENT_BEGIN, side, 0, 0);
    for (int side = 0; side < PB_SIDES; side++) {
        const pb_pose_t *pose = &start->poses[match->index][side];
        match->seats[side].sensor = start->sensors[side];
        pb_player(side)->view_height = Q3_STANDING_EYE; /* else 0 until the player first moves */
        if (start->posed) pb_seat_place(&match->seats[side], pose->x, pose->y, pose->yaw);
    }
    pb_rules_enforce();
    exchange(match);
}

void pb_match_frame(pb_match_t *match) {
    for (int side = 0; side < PB_SIDES; side++)
        if (is_agent(match, side)) pb_seat_steer(&match->seats[side], pb_rules.weapon);
    pb_damage_watch(Q3_GAME_RUN_FRAME, pb_game.time);
    pb_rules_enforce();
    for (int side = 0; side < PB_SIDES; side++) pb_observe_keys(&match->seats[side]);
    if (pb_game.time % PB_DECISION_MSEC == 0) exchange(match);
}
