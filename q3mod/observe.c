#include "observe.h"

#include <math.h>
#include <string.h>

#include "damage.h"
#include "grid.h"

static const float DEGREES = 180 / (float)M_PI;
enum { MAX_HEALTH_SHOWN = 200, MEMORY_MSEC = 5000 };

static pb_view_t view_of(const q3_player_t *player) {
    float yaw = player->view_angles[Q3_YAW] / DEGREES;
    const float *origin = player->origin;
    return (pb_view_t){.eye = {origin[0], origin[1], origin[2] + (float)player->view_height},
                       .cos_yaw = cosf(yaw),
                       .sin_yaw = sinf(yaw)};
}

static bool opponent_in_sight(int client, int other, const q3_vec3 eye) {
    const q3_player_t *them = pb_player(other);
    int team = pb_player(client)->persistant[Q3_PERS_TEAM];
    if (other == client || !pb_alive(other) || them->powerups[Q3_POWERUP_INVISIBLE]) return false;
    if (team != Q3_TEAM_FREE && team == them->persistant[Q3_PERS_TEAM]) return false;
    q3_vec3 head = {them->origin[0], them->origin[1], them->origin[2] + (float)them->view_height};
    return pb_trace(eye, them->origin).fraction == 1 || pb_trace(eye, head).fraction == 1;
}

/* Marks every opponent in sight on the grid. Returns the nearest, or -1. */
static int look_around(const pb_seat_t *seat, const pb_view_t *view, uint8_t *cells) {
    int nearest = -1;
    float least = INFINITY;
    for (int other = 0; other < pb_game.max_clients; other++) {
        if (!opponent_in_sight(seat->client, other, view->eye)) continue;
        const float *position = pb_player(other)->origin;
        if (seat->sensor.size) pb_grid_mark(view, &seat->sensor, position, cells);
        float distance = hypotf(position[0] - view->eye[0], position[1] - view->eye[1]);
        if (distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

static pb_senses_t sense(pb_seat_t *seat, const pb_view_t *view, int opponent) {
    const q3_player_t *player = pb_player(seat->client);
    const float *own = player->velocity;
    pb_senses_t senses = {
        .own_forward = own[0] * view->cos_yaw + own[1] * view->sin_yaw,
        .own_left = own[1] * view->cos_yaw - own[0] * view->sin_yaw,
        .health = fminf((float)player->stats[Q3_STAT_HEALTH], MAX_HEALTH_SHOWN),
        .reload = fmaxf((float)player->weapon_time, 0),
        .unseen = MEMORY_MSEC,
    };
    if (opponent >= 0) {
        seat->has_seen = true;
        seat->seen_time = pb_game.time;
        memcpy(seat->seen_at, pb_player(opponent)->origin, sizeof(q3_vec3));
    }
    if (!seat->has_seen) return senses;

    float dx = seat->seen_at[0] - view->eye[0], dy = seat->seen_at[1] - view->eye[1];
    senses.bearing = DEGREES * atan2f(dy * view->cos_yaw - dx * view->sin_yaw,
                                      dx * view->cos_yaw + dy * view->sin_yaw);
    senses.distance = hypotf(dx, dy);
    senses.height = seat->seen_at[2] - player->origin[2];
    senses.unseen = fminf((float)(pb_game.time - seat->seen_time), MEMORY_MSEC);
    if (opponent < 0) return senses;

    const float *theirs = pb_player(opponent)->velocity;
    const q3_entity_t *body = pb_entity(opponent);
    float range = fmaxf(senses.distance, 1);
    float chest = seat->seen_at[2] + (body->mins[2] + body->maxs[2]) / 2;
    senses.visible = 1;
    senses.opponent_left = (theirs[1] * dx - theirs[0] * dy) / range;
    senses.opponent_away = (theirs[0] * dx + theirs[1] * dy) / range;
    seat->pitch_to_opponent = DEGREES * atan2f(view->eye[2] - chest, range);
    return senses;
}

void pb_observe_keys(pb_seat_t *seat) {
    q3_usercmd_t usercmd;
    pb_game.engine(Q3_GET_USERCMD, (intptr_t)seat->client, &usercmd);
    seat->did.forward += (float)usercmd.forward / Q3_FULL_MOVE;
    seat->did.right += (float)usercmd.right / Q3_FULL_MOVE;
    if (usercmd.buttons & Q3_BUTTON_ATTACK) seat->did.attack = 1;
    seat->frames++;
}

static pb_command_t take_what_it_did(pb_seat_t *seat) {
    const q3_player_t *player = pb_player(seat->client);
    int spawn_count = player->persistant[Q3_PERS_SPAWN_COUNT];
    pb_command_t did = seat->did;
    if (seat->frames) {
        did.forward /= (float)seat->frames;
        did.right /= (float)seat->frames;
    }
    /* Dying and spawning turn the view too, but that is not the player's doing. */
    if (spawn_count == seat->spawn_count && pb_alive(seat->client))
        did.turn = remainderf(player->view_angles[Q3_YAW] - seat->last_yaw, 360);
    seat->did = (pb_command_t){0};
    seat->frames = 0;
    seat->spawn_count = spawn_count;
    seat->last_yaw = player->view_angles[Q3_YAW];
    return did;
}

void pb_observe(pb_seat_t *seat, pb_state_t *state, uint8_t *cells) {
    const q3_player_t *player = pb_player(seat->client);
    const pb_score_t *score = &pb_scores[seat->client];
    *state = (pb_state_t){
        .alive = pb_alive(seat->client),
        .x = player->origin[0],
        .y = player->origin[1],
        .z = player->origin[2],
        .yaw = remainderf(player->view_angles[Q3_YAW], 360),
        .dealt = (float)score->dealt,
        .taken = (float)score->taken,
        .frags = (float)score->frags,
        .deaths = (float)score->deaths,
        .did = take_what_it_did(seat),
    };
    seat->pitch_to_opponent = 0;
    if (!state->alive) {
        memset(cells, PB_CELL_FILLED, (size_t)(seat->sensor.size * seat->sensor.size));
        return;
    }
    pb_view_t view = view_of(player);
    if (seat->sensor.size) pb_grid_trace(&view, &seat->sensor, cells);
    state->senses = sense(seat, &view, look_around(seat, &view, cells));
}
