#include "travel.h"

#include "areas.h"
#include "items.h"
#include "switches.h"
#include "vector.h"

enum { LIBRARY_FULL_SPEED = 400, LOOK_AHEAD = 300, FEET = 24 };
/* A sidestep is safe if, this far on, there is harmless ground at most so far below the feet. */
enum { STEP_AHEAD = 44, SAFE_DROP = 72, STEP_HEIGHT = 18 };
enum { JUMPING_SPEED = 280, EDGE_MARGIN = 10 };
enum { LONGEST_RUN_UP = 10, STEPPING_BACK = 4 }; /* frames */
enum { SOLID = Q3_CONTENTS_SOLID | Q3_CONTENTS_PLAYER_CLIP };
static const float FRAME_SECONDS = PB_FRAME_MSEC / 1000.0f;
static const float SKID_SECONDS = 0.12f, LEAST_FREE_SHARE = 0.25f, ASIDE_BELOW = 0.1f;

void pb_travel_set_goal(pb_travel_t *travel, const q3_vec3 target) {
    travel->checked = travel->balked = false;
    if (!pb_areas_exist() || memcmp(target, travel->target, sizeof(q3_vec3)) == 0) return;
    const q3_goal_t *item = pb_items_goal_at(target);
    pb_copy(travel->target, target);
    travel->goal = item ? *item : (q3_goal_t){.area = pb_area_near(target)};
    if (!item) pb_copy(travel->goal.origin, target);
}

static void describe_mover(const pb_travel_t *travel, int client) {
    const q3_player_t *player = pb_player(client);
    int timed = player->pm_time > 0 ? player->pm_flags : 0;
    q3_mover_t mover = {
        .eye = {0, 0, (float)player->view_height},
        .entity = client,
        .client = client,
        .seconds = (float)pb_game.frame_msec / 1000,
        .presence = player->pm_flags & Q3_PMF_DUCKED ? Q3_CROUCHING : Q3_STANDING,
        .flags = (player->ground != Q3_NO_ENTITY ? Q3_MOVER_ON_GROUND : 0) |
                 (timed & Q3_PMF_KNOCKBACK ? Q3_MOVER_TELEPORTED : 0) |
                 (timed & Q3_PMF_WATER_JUMP ? Q3_MOVER_WATER_JUMP : 0),
    };
    pb_copy(mover.origin, player->origin);
    pb_copy(mover.velocity, player->velocity);
    pb_copy(mover.view_angles, player->view_angles);
    pb_game.engine(Q3_BOTLIB_DESCRIBE_MOVER, (intptr_t)travel->move_state, &mover);
}

static bool stands_in_harm(int client) {
    const float *origin = pb_player(client)->origin;
    q3_vec3 feet = {origin[0], origin[1], origin[2] - FEET + 1};
    return pb_game.engine(Q3_POINT_CONTENTS, feet, (intptr_t)client) & Q3_CONTENTS_HARMFUL;
}

static void ask_library(pb_travel_t *travel, int client, int flags) {
    travel->move = (q3_move_t){0};
    pb_game.engine(Q3_BOTLIB_MOVE_TO_GOAL, &travel->move, (intptr_t)travel->move_state,
                   &travel->goal, (intptr_t)flags);
    if (!travel->move.failed) return;
    pb_game.engine(Q3_BOTLIB_FORGET_AVOIDED_LINKS, (intptr_t)travel->move_state);
    if (flags == Q3_TRAVEL_USUAL && stands_in_harm(client))
        ask_library(travel, client, flags | Q3_TRAVEL_HARMFUL);
}

static bool is_safe(int client, const q3_vec3 direction, bool jumping) {
    static const q3_vec3 MINS = {-15, -15, STEP_HEIGHT - FEET}, MAXS = {15, 15, 16};
    const q3_player_t *player = pb_player(client);
    float ahead = jumping ? 4 * STEP_AHEAD : STEP_AHEAD;
    q3_vec3 to = {0, 0, player->origin[2]};
    for (int i = 0; i < 2; i++)
        to[i] = player->origin[i] + direction[i] * ahead + player->velocity[i] * SKID_SECONDS;
    q3_trace_t way = pb_sweep(player->origin, to, MINS, MAXS, SOLID);
    if (way.fraction < LEAST_FREE_SHARE) return false;
    q3_vec3 below = {way.end[0], way.end[1], way.end[2] - FEET - SAFE_DROP};
    q3_trace_t drop = pb_sweep(way.end, below, NULL, NULL, SOLID | Q3_CONTENTS_HARMFUL);
    return drop.fraction < 1 && !(drop.contents & Q3_CONTENTS_HARMFUL);
}

static bool has_floor_next_frame(int client, const q3_vec3 direction) {
    static const q3_vec3 MINS = {-15, -15, -FEET}, MAXS = {15, 15, 0};
    const q3_player_t *player = pb_player(client);
    q3_vec3 to = {0, 0, player->origin[2] + STEP_HEIGHT};
    for (int i = 0; i < 2; i++)
        to[i] = player->origin[i] + player->velocity[i] * FRAME_SECONDS + direction[i] * EDGE_MARGIN;
    q3_vec3 below = {to[0], to[1], player->origin[2] - STEP_HEIGHT};
    float fraction = pb_sweep(to, below, MINS, MAXS, SOLID).fraction;
    return fraction > 0 && fraction < 1;
}

static bool is_slow(int client, const q3_vec3 way, float speed) {
    const float *velocity = pb_player(client)->velocity;
    return velocity[0] * way[0] + velocity[1] * way[1] < speed;
}

static pb_stride_t run_up(pb_travel_t *travel, int client) {
    const float *way = travel->run_up.direction;
    if (--travel->run_up_frames >= LONGEST_RUN_UP) return (pb_stride_t){{-way[0], -way[1]}, 0};
    bool waits = travel->run_up_frames && is_slow(client, way, JUMPING_SPEED) &&
                 has_floor_next_frame(client, way);
    travel->run_up.up = !waits;
    travel->run_up_frames *= waits;
    return travel->run_up;
}

/* The library may jump a gap from a standstill, and fall short. So a slow jump waits for the edge,
 * and one that is there already steps back first. */
static pb_stride_t begin_run_up(pb_travel_t *travel, int client, pb_stride_t jump) {
    const float *way = jump.direction;
    bool steps_back = is_slow(client, way, JUMPING_SPEED / 2) && !has_floor_next_frame(client, way) &&
                      is_safe(client, (q3_vec3){-way[0], -way[1]}, false);
    travel->run_up = jump;
    travel->run_up_frames = LONGEST_RUN_UP + steps_back * STEPPING_BACK;
    return run_up(travel, client);
}

/* On top of a door or a stray slope, the library knows the route but gives no direction. */
static void coast(pb_travel_t *travel, int client, pb_stride_t *stride) {
    if (travel->move.failed || !is_safe(client, travel->last_way, false)) return;
    pb_copy(stride->direction, travel->last_way);
    pb_copy(travel->move.direction, travel->last_way);
}

static pb_stride_t follow_route(pb_travel_t *travel, int client) {
    if (travel->run_up_frames) return run_up(travel, client);
    pb_stride_t stride = {.up = travel->jump_due};
    travel->jump_due = false;
    if (!travel->move_state && travel->goal.area)
        travel->move_state = (int)pb_game.engine(Q3_BOTLIB_ALLOCATE_MOVE_STATE);
    travel->move = (q3_move_t){.failed = true};
    if (!travel->move_state || !travel->goal.area) return stride;

    q3_input_t input;
    pb_game.engine(Q3_BOTLIB_RESET_INPUT, (intptr_t)client);
    describe_mover(travel, client);
    ask_library(travel, client, Q3_TRAVEL_USUAL);
    pb_game.engine(Q3_BOTLIB_GET_INPUT, (intptr_t)client, pb_float_bits(0), &input);
    /* Out of water the library only presses forward, and counts on the view. */
    bool by_view = travel->move.flags & Q3_MOVE_NEEDS_VIEW;
    float speed = by_view ? 1 : fminf(input.speed / LIBRARY_FULL_SPEED, 1);
    /* The library creeps up on a goal, which is only there to be touched. */
    if (travel->area == travel->goal.area) speed = fminf(speed * 2, 1);
    for (int i = 0; i < 3; i++)
        stride.direction[i] = (by_view ? travel->move.direction[i] : input.direction[i]) * speed;
    if (input.actions & Q3_INPUT_JUMP) stride.up = 1;
    else if (input.actions & Q3_INPUT_CROUCH) stride.up = -1;
    travel->jump_due = input.actions & Q3_INPUT_LATE_JUMP;
    bool on_ground = pb_player(client)->ground != Q3_NO_ENTITY;
    if (input.speed > 0 || by_view) pb_copy(travel->last_way, travel->move.direction);
    else if (on_ground && !(travel->move.flags & Q3_MOVE_ON_LIFT)) coast(travel, client, &stride);
    bool leaps = (travel->move.link & Q3_LINK_KIND) == Q3_LINK_JUMP && stride.up > 0;
    return leaps && on_ground ? begin_run_up(travel, client, stride) : stride;
}

pb_stride_t pb_travel_stride(pb_travel_t *travel, int client, float weight, pb_stride_t keys) {
    pb_stride_t route = follow_route(travel, client), both = {.up = keys.up};
    const q3_move_t *move = &travel->move;
    bool on_a_link = (move->link & Q3_LINK_KIND) > Q3_LINK_WALK || route.up;
    /* A jump, a drop or a lift takes all of the keys, unless the route is only an aside. */
    bool aside = weight < ASIDE_BELOW && pb_player(client)->ground != Q3_NO_ENTITY &&
                 !(move->flags & Q3_MOVE_ON_LIFT);
    if ((on_a_link && !aside) || !(keys.direction[0] || keys.direction[1] || keys.up)) return route;

    for (int i = 0; i < 2; i++) both.direction[i] = route.direction[i] * weight + keys.direction[i];
    float length = fmaxf(hypotf(both.direction[0], both.direction[1]), 1e-3f);
    for (int i = 0; i < 2; i++) both.direction[i] /= length;
    if (!travel->checked) travel->balked = !is_safe(client, both.direction, keys.up > 0);
    travel->checked = true;
    return travel->balked ? route : both;
}

void pb_travel_sense(pb_travel_t *travel, int client, pb_route_t *route) {
    const float *origin = pb_player(client)->origin;
    const q3_move_t *move = &travel->move;
    int area = pb_areas_exist() ? pb_area_of_player(client) : 0;
    if (area) travel->area = area;
    q3_vec3 look, place = {0};
    pb_copy(look, travel->target);
    if (travel->move_state && travel->goal.area)
        pb_game.engine(Q3_BOTLIB_VIEW_ALONG_ROUTE, (intptr_t)travel->move_state, &travel->goal,
                       (intptr_t)Q3_TRAVEL_USUAL, pb_float_bits(LOOK_AHEAD), look);
    *route = (pb_route_t){
        .seconds = pb_area_seconds(travel->area, origin, travel->goal.area),
        .yaw = atan2f(move->direction[1], move->direction[0]) * PB_DEGREES,
        .needs_view = (move->flags & Q3_MOVE_NEEDS_VIEW) != 0,
        .waiting = (move->flags & Q3_MOVE_ON_LIFT) != 0,
        .balked = travel->balked,
    };
    if (move->blocked) route->lock = pb_switches_find(move->blocker, origin, move->direction, place);
    PB_SET_XYZ(*route, look_, look);
    PB_SET_XYZ(*route, switch_, place);
}

void pb_travel_reset(pb_travel_t *travel) {
    if (travel->move_state)
        pb_game.engine(Q3_BOTLIB_RESET_MOVE_STATE, (intptr_t)travel->move_state);
    *travel = (pb_travel_t){.move_state = travel->move_state};
}

void pb_travel_free(pb_travel_t *travel) {
    if (travel->move_state) pb_game.engine(Q3_BOTLIB_FREE_MOVE_STATE, (intptr_t)travel->move_state);
    travel->move_state = 0;
}
