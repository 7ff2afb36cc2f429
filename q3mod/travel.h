/* Carries out "head for this goal", along the bot library's routes. */
#pragma once

#include "game.h"
#include "protocol.h"

/* A way to move, in the world's axes. A direction of length 1 is full speed. */
typedef struct {
    q3_vec3 direction;
    int up; /* 1 jumps, -1 crouches */
} pb_stride_t;

typedef struct {
    int move_state; /* the library's handle, or 0 */
    int area;       /* the last one that the player was in, and that has exits */
    q3_vec3 target;
    q3_goal_t goal;
    q3_move_t move; /* the last frame's */
    bool jump_due, checked, balked;
    q3_vec3 last_way;
    pb_stride_t run_up;
    int run_up_frames; /* the most that are left */
} pb_travel_t;

/* Once per decision. */
void pb_travel_set_goal(pb_travel_t *travel, const q3_vec3 target);

/* Once per frame. `keys` count beside a route of this weight, but only while they lead neither
 * into a wall nor off safe ground. */
pb_stride_t pb_travel_stride(pb_travel_t *travel, int client, float weight, pb_stride_t keys);

void pb_travel_sense(pb_travel_t *travel, int client, pb_route_t *route);

/* Forgets the route, as at a death. */
void pb_travel_reset(pb_travel_t *travel);

/* The library has 64 handles, which it shares with the stock bots and keeps over a restart. */
void pb_travel_free(pb_travel_t *travel);
