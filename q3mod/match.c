#include "match.h"

#include <stdio.h>
#include <stdlib.h>

#include "damage.h"
#include "film.h"
#include "items.h"
#include "join.h"
#include "observe.h"
#include "seats.h"
#include "shortcuts.h"
#include "solids.h"

static void add_stock_bot(const pb_entrant_t *bot, int seat, bool in_a_crowd) {
    static const char *const TEAMS[] = {"free", "red", "blue"};
    char command[128];
    int length = sprintf(command, "addbot %s %d", bot->bot, bot->skill);
    /* Teammates give each other orders by name, so no two may share one. */
    if (in_a_crowd) sprintf(command + length, " %s 0 %s%c", TEAMS[bot->team], bot->bot, 'A' + seat);
    pb_game.engine(Q3_SEND_CONSOLE_COMMAND, (intptr_t)Q3_EXEC_NOW, command);
}

void pb_match_seat_players(const pb_match_t *match) {
    const pb_setup_t *setup = match->setup;
    bool crowded = setup->seats > 2;
    for (int seat = 0; seat < setup->seats; seat++) {
        const pb_entrant_t *entrant = &setup->entrants[seat];
        if (entrant->bot[0]) add_stock_bot(entrant, seat, crowded || entrant->team);
        else if (pb_join_as_agent("agent") == seat && entrant->team)
            pb_join_team(seat, entrant->team);
        if (!pb_entity(seat)->linked || pb_team(seat) != entrant->team)
            pb_fail("%s could not join the game", entrant->bot[0] ? entrant->bot : "an agent");
        for (int earlier = 0; crowded && earlier <= seat; earlier++) pb_join_read_messages(earlier);
    }
}

void pb_match_prepare(const pb_match_t *match) {
    for (int seat = 0; seat < match->setup->seats; seat++) {
        if (match->start->sensors[seat].size) pb_solids_read();
        if (!match->start->sensors[seat].limited) continue;
        pb_world_survey();
        pb_items_learn_routes();
    }
}

static void exchange(const pb_match_t *match) {
    pb_board_t *board = match->board;
    int seats = match->setup->seats, first = match->index * seats;
    size_t row = (size_t)match->index;
    pb_world_advance();
    for (int i = 0; i < seats; i++) {
        const pb_sensor_t *sensor = &pb_seats[i].sensor;
        pb_observe(&pb_seats[i], &board->states[first + i],
                   board->cells[i] + row * pb_cells(sensor),
                   board->worlds[i] + row * pb_world_floats(sensor));
    }
    pb_board_report(board);
    for (int i = 0; i < seats; i++) {
        if (board->limits_change) pb_seats[i].sensor.limits = board->limits[first + i];
        if (pb_seats[i].kind == PB_AGENT)
            pb_seat_command(&pb_seats[i], &board->commands[first + i]);
    }
}

void pb_match_begin(const pb_match_t *match) {
    const pb_start_t *start = match->start;
    int seats = match->setup->seats;
    uint32_t seed = start->seeds[match->index];
    pb_rules = start->rules;
    pb_shortcuts.in_match = true;
    srand(seed + 1); /* glibc treats 0 as 1 */
    /* Out of the world first, so that none blocks a spawn point. */
    for (int i = 0; i < seats; i++) pb_game.engine(Q3_UNLINK_ENTITY, pb_entity(i));
    for (int i = 0; i < seats; i++) {
        pb_seat_open(&pb_seats[i], i, match->setup->entrants[i].bot[0] ? PB_STOCK : PB_AGENT, seed);
        pb_seats[i].sensor = start->sensors[i];
    }
    /* With more players than spawn points, one lands on another, and that counts. */
    for (int i = 0; i < seats; i++) {
        pb_damage_watch(Q3_GAME_CLIENT_BEGIN, i);
        for (int j = 0; seats > 2 && j < seats; j++) pb_join_read_messages(j);
    }
    for (int i = 0; i < seats; i++) {
        const pb_pose_t *pose = &start->poses[match->index * seats + i];
        pb_player(i)->view_height = Q3_STANDING_EYE; /* else 0 until the player first moves */
        if (start->posed) pb_seat_place(&pb_seats[i], pose->x, pose->y, pose->yaw);
    }
    pb_rules_enforce();
    pb_film_begin();
    exchange(match);
}

void pb_match_frame(const pb_match_t *match) {
    pb_seats_steer();
    pb_seats_run_frame();
    pb_film_frame();
    if (pb_game.time % PB_DECISION_MSEC == 0) exchange(match);
}
