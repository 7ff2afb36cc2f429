/* The map as the bot library cuts it up: numbered areas, and the time from one to another. */
#pragma once

#include "game.h"

/* False on a map with no .aas, or with one that was made for another build of it. */
bool pb_areas_exist(void);

/* The area of a player, or 0 if no route leaves from there. */
int pb_area_of_player(int client);

/* An area from which to reach this point: its own, the floor's below it, or one close by. Or 0. */
int pb_area_near(const q3_vec3 point);

/* PB_NEVER if there is no route. Without an origin, it counts from the area's exit. */
float pb_area_seconds(int area, const float *origin, int goal_area);
