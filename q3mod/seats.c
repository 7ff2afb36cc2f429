#include "seats.h"

#include "damage.h"
#include "items.h"
#include "observe.h"
#include "rules.h"

pb_seat_t pb_seats[Q3_MAX_CLIENTS];

static q3_entity_t *unflagged;

void pb_seats_restore_flag(void) {
    if (unflagged) unflagged->server_flags |= Q3_SVF_BOT;
    unflagged = NULL;
}

/* An agent moves before the stock bots, as a person does, whatever its slot: without the bot flag,
 * the game obeys its command at once. In the one-weapon modes, an agent that is ahead of them
 * anyway moves in its turn within the frame, which is the timing that their scores rest on. */
void pb_seats_steer(void) {
    bool in_turn = pb_rules.weapon;
    for (int client = 0; client < pb_game.max_clients; client++) {
        if (pb_seats[client].kind == PB_STOCK) in_turn = false;
        if (pb_seats[client].kind != PB_AGENT) continue;
        unflagged = pb_entity(client);
        if (!in_turn) unflagged->server_flags &= ~Q3_SVF_BOT;
        pb_seat_steer(&pb_seats[client]);
        pb_seats_restore_flag();
    }
}

void pb_seats_run_frame(void) {
    pb_damage_watch(Q3_GAME_RUN_FRAME, pb_game.time);
    pb_rules_enforce();
    pb_items_note_returns();
    for (int client = 0; client < pb_game.max_clients; client++)
        if (pb_seats[client].kind != PB_EMPTY) pb_observe_keys(&pb_seats[client]);
}

intptr_t pb_seats_think(int client) {
    /* The game keeps a bot's command for the frame. */
    if (pb_entity(client)->server_flags & Q3_SVF_BOT)
        return pb_game.stock(Q3_GAME_CLIENT_THINK, client, 0, 0);
    pb_damage_watch(Q3_GAME_CLIENT_THINK, client);
    pb_rules_enforce();
    if (pb_seats[client].kind == PB_PERSON) pb_observe_keys(&pb_seats[client]);
    return 0;
}
