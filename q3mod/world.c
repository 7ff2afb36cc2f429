#include "world.h"

#include "grid.h"
#include "items.h"
#include "switches.h"
#include "vector.h"

enum { FURTHEST_CLEAR = 256, ENDLESS_AMMO = 999, HELD_UP_DECISIONS = 3 };

void pb_world_survey(void) {
    pb_items_survey();
    pb_switches_survey();
}

void pb_world_forget(void) { pb_items_forget(); }

void pb_world_advance(void) {
    if (!pb_items_rows()) return;
    pb_items_advance();
    pb_notice_advance();
}

size_t pb_world_floats(const pb_sensor_t *sensor) {
    size_t bytes = sizeof(pb_own_t) + (size_t)pb_game.max_clients * sizeof(pb_player_t) +
                   PB_MISSILES * sizeof(pb_missile_t) + (size_t)pb_items_rows() * sizeof(pb_item_t);
    return sensor->limited ? bytes / sizeof(float) : 0;
}

static float clear_ahead(const pb_view_t *view) {
    q3_vec3 end;
    for (int i = 0; i < 3; i++) end[i] = view->eye[i] + view->ahead[i] * FURTHEST_CLEAR;
    return pb_trace(view->eye, end).fraction * FURTHEST_CLEAR;
}

static void sense_own(pb_seat_t *seat, const pb_view_t *view, pb_own_t *own) {
    int client = seat->client, weapons = *pb_weapons(client);
    const q3_player_t *player = pb_player(client);
    *own = (pb_own_t){
        .alive = pb_alive(client),
        .time = (float)(pb_game.time - seat->open_time) / 1000,
        .dice = pb_uniform(&seat->dice),
        .team = (float)pb_team(client),
        .eye = (float)player->view_height,
        .yaw = remainderf(player->view_angles[Q3_YAW], 360),
        .pitch = -player->view_angles[Q3_PITCH],
        .clear = clear_ahead(view),
        .on_ground = player->ground != Q3_NO_ENTITY,
        .health = fmaxf((float)player->stats[Q3_STAT_HEALTH], 0),
        .armour = (float)*pb_armour(client),
        .weapon = (float)player->weapon,
        .reload = fmaxf((float)player->weapon_time, 0),
        .holding = (float)player->stats[Q3_STAT_HOLDABLE],
        .carrying = pb_carries_flag(client),
    };
    PB_SET_XYZ(*own, , player->origin);
    PB_SET_XYZ(*own, v, player->velocity);
    for (size_t i = 0; i < sizeof own->ammo / sizeof *own->ammo; i++) {
        float shots = player->ammo[i] < 0 ? ENDLESS_AMMO : fminf(player->ammo[i], ENDLESS_AMMO);
        own->ammo[i] = weapons >> i & 1 ? shots : -1;
    }
    for (size_t i = 0; i < sizeof own->powerups / sizeof *own->powerups; i++)
        own->powerups[i] =
            fmaxf((float)(player->powerups[Q3_POWERUP_QUAD + i] - pb_game.time) / 1000, 0);
    pb_travel_sense(&seat->travel, client, &own->route);
}

void pb_world_observe(pb_seat_t *seat, float *row, uint8_t *cells) {
    const pb_limits_t *limits = &seat->sensor.limits;
    pb_own_t *own = (pb_own_t *)row;
    pb_player_t *players = (pb_player_t *)(own + 1);
    pb_missile_t *missiles = (pb_missile_t *)(players + pb_game.max_clients);
    pb_item_t *items = (pb_item_t *)(missiles + PB_MISSILES);
    pb_view_t view = pb_view_of(seat->client, limits->view);

    const pb_moment_t *moment = pb_notice(&seat->notice, seat->client, &view, limits, &seat->dice);
    sense_own(seat, &view, own);
    own->news = moment->news;
    bool held_up = seat->conduct.anchored_decisions >= HELD_UP_DECISIONS;
    pb_surroundings_sense(&seat->surroundings, seat->client, moment->players, held_up, own);
    memcpy(players, moment->players, (size_t)pb_game.max_clients * sizeof *players);
    memcpy(missiles, moment->missiles, sizeof moment->missiles);
    pb_recall(&seat->recall, seat->client, seat->travel.area, &view, limits, items);

    if (!seat->sensor.size) return;
    pb_grid_trace(&view, &seat->sensor, cells);
    for (const pb_player_t *other = players; other < players + pb_game.max_clients; other++)
        if (other->known == PB_SEEN && !other->ally)
            pb_grid_mark(&view, &seat->sensor, (q3_vec3){other->x, other->y, other->z}, cells);
}
