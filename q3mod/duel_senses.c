#include "duel_senses.h"

#include "grid.h"
#include "vector.h"

enum { MAX_HEALTH_SHOWN = 200, MEMORY_MSEC = 5000 };

static bool opponent_in_sight(int client, int other, const pb_view_t *view) {
    return other != client && pb_alive(other) && !pb_allies(client, other) &&
           !pb_player(other)->powerups[Q3_POWERUP_INVISIBLE] && pb_view_shows_player(view, other);
}

static bool has_papers_grid(const pb_seat_t *seat) {
    return seat->sensor.size && !seat->sensor.limited;
}

/* Marks every opponent in sight on the grid. Returns the nearest, or -1. */
static int look_around(const pb_seat_t *seat, const pb_view_t *view, uint8_t *cells) {
    int nearest = -1;
    float least = INFINITY;
    for (int other = 0; other < pb_game.max_clients; other++) {
        if (!opponent_in_sight(seat->client, other, view)) continue;
        const float *position = pb_player(other)->origin;
        if (has_papers_grid(seat)) pb_grid_mark(view, &seat->sensor, position, cells);
        float distance = hypotf(position[0] - view->eye[0], position[1] - view->eye[1]);
        if (distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

static pb_senses_t sense(pb_seat_t *seat, const pb_view_t *view, int opponent, float *elevation) {
    pb_sighting_t *last = &seat->sighting;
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
        last->any = true;
        last->time = pb_game.time;
        pb_copy(last->place, pb_player(opponent)->origin);
    }
    if (!last->any) return senses;

    float dx = last->place[0] - view->eye[0], dy = last->place[1] - view->eye[1];
    senses.bearing = PB_DEGREES * atan2f(dy * view->cos_yaw - dx * view->sin_yaw,
                                         dx * view->cos_yaw + dy * view->sin_yaw);
    senses.distance = hypotf(dx, dy);
    senses.height = last->place[2] - player->origin[2];
    senses.unseen = fminf((float)(pb_game.time - last->time), MEMORY_MSEC);
    if (opponent < 0) return senses;

    const float *theirs = pb_player(opponent)->velocity;
    const q3_entity_t *body = pb_entity(opponent);
    float range = fmaxf(senses.distance, 1);
    float chest = last->place[2] + (body->mins[2] + body->maxs[2]) / 2;
    senses.visible = 1;
    senses.opponent_left = (theirs[1] * dx - theirs[0] * dy) / range;
    senses.opponent_away = (theirs[0] * dx + theirs[1] * dy) / range;
    *elevation = -PB_DEGREES * atan2f(view->eye[2] - chest, range);
    return senses;
}

void pb_duel_senses(pb_seat_t *seat, pb_state_t *state, uint8_t *cells) {
    pb_view_t view = pb_view_of(seat->client, 360);
    if (has_papers_grid(seat)) pb_grid_trace(&view, &seat->sensor, cells);
    state->senses = sense(seat, &view, look_around(seat, &view, cells), &state->elevation);
}
