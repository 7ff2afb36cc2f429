/* What a player can see from where it stands. */
#pragma once

#include "game.h"

typedef struct {
    q3_vec3 eye, ahead;
    float cos_yaw, sin_yaw;
    float least_cosine; /* of the angle between `ahead` and a point in view */
} pb_view_t;

/* The view is a cone of this many degrees; 360 sees all round. */
pb_view_t pb_view_of(int client, float width);

bool pb_view_shows_point(const pb_view_t *view, const q3_vec3 point);

/* Whether the other's middle or head is in view. Invisibility is the caller's to judge. */
bool pb_view_shows_player(const pb_view_t *view, int other);
