#include "areas.h"

#include "protocol.h"
#include "vector.h"

enum { NEAR = 48, DEEPEST_DROP = 512, MOST_NEAR_AREAS = 32, FEET = 24 };

bool pb_areas_exist(void) { return pb_game.engine(Q3_BOTLIB_NAVIGATION_READY); }

static bool has_exits(int area) {
    return area && pb_game.engine(Q3_BOTLIB_AREA_EXITS, (intptr_t)area);
}

static int area_at(const q3_vec3 point, int ignored_entity) {
    int area = (int)pb_game.engine(Q3_BOTLIB_AREA_OF_POINT, point, (intptr_t)ignored_entity);
    return has_exits(area) ? area : 0;
}

int pb_area_of_player(int client) { return area_at(pb_player(client)->origin, client); }

static int nearest_area_around(const q3_vec3 point) {
    q3_vec3 mins = {point[0] - NEAR, point[1] - NEAR, point[2] - NEAR};
    q3_vec3 maxs = {point[0] + NEAR, point[1] + NEAR, point[2] + NEAR};
    int areas[MOST_NEAR_AREAS], nearest = 0;
    int count =
        (int)pb_game.engine(Q3_BOTLIB_AREAS_IN_BOX, mins, maxs, areas, (intptr_t)MOST_NEAR_AREAS);
    float least = INFINITY;
    for (int i = 0; i < count; i++) {
        q3_area_t info;
        q3_vec3 closest;
        if (!has_exits(areas[i])) continue;
        pb_game.engine(Q3_BOTLIB_AREA_INFO, (intptr_t)areas[i], &info);
        for (int axis = 0; axis < 3; axis++)
            closest[axis] = fminf(fmaxf(point[axis], info.mins[axis]), info.maxs[axis]);
        float distance = pb_distance(point, closest) + pb_distance(point, info.centre) / 16;
        if (distance < least) least = distance, nearest = areas[i];
    }
    return nearest;
}

int pb_area_near(const q3_vec3 point) {
    int area = area_at(point, Q3_NO_ENTITY);
    if (!area) area = nearest_area_around(point);
    if (area) return area;
    q3_trace_t drop = pb_trace(point, (q3_vec3){point[0], point[1], point[2] - DEEPEST_DROP});
    drop.end[2] += FEET;
    return drop.fraction < 1 && !drop.start_solid ? nearest_area_around(drop.end) : 0;
}

float pb_area_seconds(int area, const float *origin, int goal_area) {
    if (!area || !goal_area) return PB_NEVER;
    int hundredths = (int)pb_game.engine(Q3_BOTLIB_TRAVEL_TIME, (intptr_t)area, origin,
                                         (intptr_t)goal_area, (intptr_t)Q3_TRAVEL_USUAL);
    return hundredths ? (float)hundredths / 100 : PB_NEVER;
}
