#include "observe.h"

#include "damage.h"
#include "duel_senses.h"
#include "rules.h"
#include "vector.h"
#include "world.h"

enum { STILL_STEP = 4, ANCHOR_RADIUS = 48 };
static const float DECISION_SECONDS = PB_DECISION_MSEC / 1000.0f;

void pb_observe_keys(pb_seat_t *seat) {
    pb_move_t *keys = &seat->conduct.keys;
    q3_usercmd_t usercmd;
    pb_game.engine(Q3_GET_USERCMD, (intptr_t)seat->client, &usercmd);
    keys->forward += (float)usercmd.forward / Q3_FULL_MOVE;
    keys->right += (float)usercmd.right / Q3_FULL_MOVE;
    if (usercmd.buttons & Q3_BUTTON_ATTACK) keys->attack = 1;
    seat->conduct.frames++;
    /* A dead player's weapon stops in the state that it had. */
    int *weapon_time = &seat->conduct.weapon_time, before = *weapon_time;
    bool fired = pb_has_fired(seat->client, weapon_time, pb_game.frame_msec);
    seat->conduct.fired |= fired && (pb_alive(seat->client) || *weapon_time > before);
}

static pb_move_t take_what_it_did(pb_conduct_t *conduct, int client) {
    const q3_player_t *player = pb_player(client);
    int spawn_count = player->persistant[Q3_PERS_SPAWN_COUNT];
    pb_move_t did = conduct->keys;
    if (conduct->frames) {
        did.forward /= (float)conduct->frames;
        did.right /= (float)conduct->frames;
    }
    /* Dying and spawning turn the view too, but that is not the player's doing. */
    if (spawn_count == conduct->spawn_count && pb_alive(client))
        did.turn = remainderf(player->view_angles[Q3_YAW] - conduct->last_yaw, 360);
    conduct->keys = (pb_move_t){0};
    conduct->frames = 0;
    conduct->spawn_count = spawn_count;
    conduct->last_yaw = player->view_angles[Q3_YAW];
    return did;
}

static void count_stillness(pb_conduct_t *conduct, int client, bool tried_to_move) {
    const float *origin = pb_player(client)->origin;
    if (tried_to_move && pb_distance(origin, conduct->last_origin) < STILL_STEP)
        conduct->still_decisions++;
    pb_copy(conduct->last_origin, origin);
    if (!tried_to_move || pb_distance(origin, conduct->anchor) > ANCHOR_RADIUS) {
        pb_copy(conduct->anchor, origin);
        conduct->anchored_decisions = 0;
    } else if (++conduct->anchored_decisions > conduct->most_anchored_decisions) {
        conduct->most_anchored_decisions++;
    }
}

static int loaded_weapons(int client) {
    int loaded = *pb_weapons(client);
    for (int weapon = 0; weapon < 16; weapon++)
        if (!pb_player(client)->ammo[weapon]) loaded &= ~(1 << weapon);
    return loaded;
}

/* In a crowd they take many traces. A recording needs them, of a first seat or one with a grid. */
static bool needs_senses(const pb_seat_t *seat) {
    if (seat->sensor.limited) return seat->sensor.size;
    return seat->kind != PB_STOCK || seat->client == 0 || pb_rules.weapon || seat->sensor.size;
}

void pb_observe(pb_seat_t *seat, pb_state_t *state, uint8_t *cells, float *world) {
    int client = seat->client;
    const q3_player_t *player = pb_player(client);
    const pb_score_t *score = &pb_scores[client];
    pb_conduct_t *conduct = &seat->conduct;
    pb_move_t did = take_what_it_did(conduct, client);
    bool alive = pb_alive(client);
    count_stillness(conduct, client,
                    alive && (did.forward || did.right || seat->command.travel > 0));
    *state = (pb_state_t){
        .alive = alive,
        .yaw = remainderf(player->view_angles[Q3_YAW], 360),
        .dealt = (float)score->dealt,
        .taken = (float)score->taken,
        .frags = (float)score->frags,
        .deaths = (float)score->deaths,
        .did = did,
        .loaded = (float)loaded_weapons(client),
        .suicides = (float)score->suicides,
        .score = (float)player->persistant[Q3_PERS_SCORE],
        .captures = (float)player->persistant[Q3_PERS_CAPTURES],
        .team = (float)pb_team(client),
        .still = (float)conduct->still_decisions * DECISION_SECONDS,
        .longest_still = (float)conduct->most_anchored_decisions * DECISION_SECONDS,
        .weapon = (float)player->weapon,
        .fired = conduct->fired,
        .carrying = pb_carries_flag(client),
    };
    conduct->fired = false;
    PB_SET_XYZ(*state, , player->origin);
    if (alive && needs_senses(seat)) pb_duel_senses(seat, state, cells);
    if (seat->sensor.limited) pb_world_observe(seat, world, cells);
    if (!alive) memset(cells, PB_CELL_FILLED, pb_cells(&seat->sensor));
}
