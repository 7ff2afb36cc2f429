#include "surroundings.h"

#include "notice.h"
#include "vector.h"

enum { DIRECTIONS = 8, FURTHEST = 256, FIGHT_MSEC = 1000 };
enum { WAIST = 8, RADIUS = 16, FLOOR_AHEAD = 100, SAFE_DROP = 128, COVER_AHEAD = 140 };
enum { SOLID = Q3_CONTENTS_SOLID | Q3_CONTENTS_PLAYER_CLIP };

static void note_threat(pb_surroundings_t *memory, const float *origin, const pb_player_t *players) {
    float least = INFINITY;
    for (const pb_player_t *other = players; other < players + pb_game.max_clients; other++) {
        q3_vec3 eye = {other->x, other->y, other->z + Q3_STANDING_EYE};
        if (other->known != PB_SEEN || other->ally || pb_distance(origin, eye) >= least) continue;
        least = pb_distance(origin, eye);
        pb_copy(memory->threat, eye);
        memory->until_time = pb_game.time + FIGHT_MSEC;
    }
}

static void step(q3_vec3 to, const q3_vec3 from, int direction, float length) {
    static const float X[DIRECTIONS] = {1, M_SQRT1_2, 0, -M_SQRT1_2, -1, -M_SQRT1_2, 0, M_SQRT1_2};
    to[0] = from[0] + X[direction] * length;
    to[1] = from[1] + X[(direction + DIRECTIONS * 3 / 4) % DIRECTIONS] * length;
    to[2] = from[2];
}

static float room_toward(const q3_vec3 waist, int direction) {
    q3_vec3 end;
    step(end, waist, direction, FURTHEST + RADIUS);
    float room = pb_sweep(waist, end, NULL, NULL, SOLID).fraction * (FURTHEST + RADIUS) - RADIUS;
    if (room < FLOOR_AHEAD / 2) return fmaxf(room, 0);
    step(end, waist, direction, fminf(room, FLOOR_AHEAD));
    q3_vec3 below = {end[0], end[1], end[2] - SAFE_DROP};
    int floors = SOLID | Q3_CONTENTS_HARMFUL | Q3_CONTENTS_WATER;
    q3_trace_t drop = pb_sweep(end, below, NULL, NULL, floors);
    return drop.fraction < 1 && !(drop.contents & Q3_CONTENTS_HARMFUL) ? room : -1;
}

void pb_surroundings_sense(pb_surroundings_t *memory, int client, const pb_player_t *players,
                           bool held_up, pb_own_t *own) {
    const float *origin = pb_player(client)->origin;
    q3_vec3 waist = {origin[0], origin[1], origin[2] + WAIST}, spot;
    note_threat(memory, origin, players);
    if (own->news.hurt) memory->hurt_until_time = pb_game.time + FIGHT_MSEC;
    bool fighting = own->alive && pb_game.time < memory->until_time;
    bool wary = fighting || held_up || (own->alive && pb_game.time < memory->hurt_until_time);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        float room = own->room[direction] = wary ? room_toward(waist, direction) : FURTHEST;
        if (!fighting || room < RADIUS) continue;
        step(spot, waist, direction, fminf(room, COVER_AHEAD));
        own->cover[direction] = pb_trace(spot, memory->threat).fraction < 1;
    }
}
