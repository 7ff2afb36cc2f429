#include "seat.h"

#include "damage.h"
#include "join.h"
#include "rules.h"
#include "vector.h"

enum { WORLD_EXTENT = 65536, LAST_WEAPON = 15 };
static const float STANDING_HEIGHT = 24.125f;

void pb_seat_open(pb_seat_t *seat, int client, pb_kind_t kind, uint32_t seed) {
    /* A fork that wrote to all of a seat's memory would copy pages that it may never use. */
    if (seat->kind != PB_EMPTY) pb_seat_close(seat);
    seat->kind = kind;
    seat->client = client;
    seat->open_time = pb_game.time;
    seat->dice = (pb_dice_t)seed * Q3_MAX_CLIENTS + (pb_dice_t)client;
    pb_scores[client] = (pb_score_t){0};
}

void pb_seat_close(pb_seat_t *seat) {
    pb_travel_free(&seat->travel);
    memset(seat, 0, sizeof *seat);
}

static const pb_limits_t *limits_of(const pb_seat_t *seat) {
    return seat->sensor.limited ? &seat->sensor.limits : NULL;
}

void pb_seat_command(pb_seat_t *seat, const pb_command_t *command) {
    bool alive = pb_alive(seat->client);
    pb_command_t *wish = &seat->command;
    *wish = alive ? *command : (pb_command_t){0};
    wish->forward = pb_within(wish->forward, 1);
    wish->right = pb_within(wish->right, 1);
    wish->travel = pb_within(wish->travel, 1);
    wish->weapon = fabsf(pb_within(wish->weapon, LAST_WEAPON));
    seat->aim = pb_aim_plan(wish, seat->client, alive ? limits_of(seat) : NULL, &seat->dice);
    if (!seat->sensor.limited) wish->travel = 0; /* the papers' agents know no routes */
    if (!alive) pb_travel_reset(&seat->travel);
    if (wish->travel <= 0) return;
    q3_vec3 goal = {wish->goal_x, wish->goal_y, wish->goal_z};
    for (int i = 0; i < 3; i++) goal[i] = pb_within(goal[i], WORLD_EXTENT);
    pb_travel_set_goal(&seat->travel, goal);
}

static int8_t key(float axis) { return (int8_t)lrintf(axis * Q3_FULL_MOVE); }

/* Presses the keys that, with this frame's view, lead along the route. */
static void press_for_route(pb_seat_t *seat, q3_usercmd_t *usercmd) {
    const pb_command_t *wish = &seat->command;
    const int32_t *delta = pb_player(seat->client)->delta_angles;
    float to_radians = 2 * (float)M_PI / 65536;
    float yaw = (float)(int16_t)(seat->angles[Q3_YAW] + delta[Q3_YAW]) * to_radians;
    float x = cosf(yaw), y = sinf(yaw);
    pb_stride_t keys = {{wish->forward * x + wish->right * y, wish->forward * y - wish->right * x},
                        usercmd->up / Q3_FULL_MOVE};
    pb_stride_t stride = pb_travel_stride(&seat->travel, seat->client, wish->travel, keys);
    const float *way = stride.direction;
    float forward = way[0] * x + way[1] * y, right = way[0] * y - way[1] * x, up = 0;
    if (seat->travel.move.flags & (Q3_MOVE_SWIMMING | Q3_MOVE_NEEDS_VIEW)) {
        /* In water, forward follows the pitch. */
        float down = (float)(int16_t)(seat->angles[Q3_PITCH] + delta[Q3_PITCH]) * to_radians;
        forward /= fmaxf(cosf(down), 0.2f);
        up = way[2] + forward * sinf(down);
    }
    /* The game takes the speed from the furthest-pressed key. */
    float furthest = fmaxf(fmaxf(fabsf(forward), fabsf(right)), fmaxf(fabsf(up), 1e-6f));
    float scale = fminf(pb_distance(way, (q3_vec3){0}), 1) / furthest;
    usercmd->forward = key(forward * scale);
    usercmd->right = key(right * scale);
    usercmd->up = key(stride.up ? (float)stride.up : up * scale);
}

void pb_seat_steer(pb_seat_t *seat) {
    const q3_player_t *player = pb_player(seat->client);
    const pb_command_t *wish = &seat->command;
    pb_aim_step(&seat->aim, seat->client, limits_of(seat), seat->angles);
    int weapon = wish->weapon >= 1 ? (int)wish->weapon : player->weapon;
    q3_usercmd_t usercmd = {
        .server_time = pb_game.time,
        .angles = {seat->angles[Q3_PITCH], seat->angles[Q3_YAW]},
        .buttons = (wish->attack > 0 ? Q3_BUTTON_ATTACK : 0) | (wish->use > 0 ? Q3_BUTTON_USE : 0),
        .weapon = (uint8_t)(pb_rules.weapon ? pb_rules.weapon : weapon),
        .forward = key(wish->forward),
        .right = key(wish->right),
        .up = key((float)((wish->up > 0) - (wish->up < 0))),
    };
    if (wish->travel > 0 && pb_alive(seat->client)) press_for_route(seat, &usercmd);
    if (limits_of(seat) && wish->attack > 0 && player->ground != Q3_NO_ENTITY) {
        float pace = fminf(limits_of(seat)->fire_pace, 1);
        usercmd.forward = (int8_t)(usercmd.forward * pace);
        usercmd.right = (int8_t)(usercmd.right * pace);
    }
    /* The dead respawn by pressing attack, and cannot fire until they have let go of it once. */
    if (player->stats[Q3_STAT_HEALTH] <= 0) usercmd.buttons = Q3_BUTTON_ATTACK;
    else if (player->pm_flags & Q3_PMF_RESPAWNED) usercmd.buttons = 0;
    pb_game.engine(Q3_BOTLIB_USER_COMMAND, (intptr_t)seat->client, &usercmd);
    pb_join_read_messages(seat->client);
}

void pb_seat_place(pb_seat_t *seat, float x, float y, float yaw) {
    q3_player_t *player = pb_player(seat->client);
    q3_entity_t *entity = pb_entity(seat->client);
    q3_usercmd_t last;
    pb_game.engine(Q3_GET_USERCMD, (intptr_t)seat->client, &last);
    player->delta_angles[Q3_YAW] = pb_angle_to_short(yaw) - last.angles[Q3_YAW];
    player->view_angles[Q3_YAW] = yaw;
    player->command_time = pb_game.time;
    player->pm_time = 0;
    player->pm_flags &= ~(Q3_PMF_KNOCKBACK | Q3_PMF_RESPAWNED);
    memset(player->velocity, 0, sizeof(q3_vec3));
    memcpy(player->origin, (q3_vec3){x, y, STANDING_HEIGHT}, sizeof(q3_vec3));
    memcpy(entity->origin, player->origin, sizeof(q3_vec3));
    pb_game.engine(Q3_LINK_ENTITY, entity);
}
