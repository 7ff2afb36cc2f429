#include "items.h"

#include <stdlib.h>

#include "areas.h"
#include "vector.h"

/* The library sets its goal where a player can touch the item from. */
enum { MAX_AREAS = 1 << 16, FURTHEST_GOAL = 128 };

pb_items_t pb_items;

static bool surveyed, routes_learnt;
static q3_vec3 last_origins[Q3_MAX_CLIENTS];
static float *seconds_from[MAX_AREAS];

int pb_items_rows(void) { return surveyed ? pb_items.fixed + PB_DROPPED_ROWS : 0; }

static bool is_item(const q3_entity_t *entity) {
    return entity->type == Q3_TYPE_ITEM && entity->model > PB_NO_ITEM &&
           entity->model < PB_ITEM_KINDS;
}

static bool is_present(const q3_entity_t *entity) {
    return entity->type == Q3_TYPE_ITEM && entity->linked && !(entity->flags & Q3_EF_HIDDEN);
}

/* An item that the map's author has barred to bots has none, and so no route. */
static q3_goal_t goal_of(const pb_map_item_t *item) {
    static const char *const NAMES[] = {PB_ITEM_NAMES};
    q3_goal_t goal, nearest = {0};
    float least = FURTHEST_GOAL;
    for (int number = -1; pb_areas_exist();) {
        number = (int)pb_game.engine(Q3_BOTLIB_NEXT_ITEM_GOAL, (intptr_t)number, NAMES[item->kind],
                                     &goal);
        if (number < 0) break;
        float distance = pb_distance(goal.origin, item->origin);
        if (distance < least) least = distance, nearest = goal;
    }
    return nearest;
}

static pb_map_item_t row_of(int number) {
    const q3_entity_t *entity = pb_entity(number);
    pb_map_item_t item = {
        .entity = number, .kind = entity->model, .present = is_present(entity), .taker = -1};
    pb_copy(item.origin, entity->origin);
    return item;
}

void pb_items_survey(void) {
    if (surveyed) return;
    surveyed = true;
    for (int number = Q3_MAX_CLIENTS; number < pb_game.entity_count; number++) {
        if (!is_item(pb_entity(number)) || pb_entity(number)->dropped) continue;
        if (pb_items.fixed == PB_MAX_ITEMS - PB_DROPPED_ROWS) break;
        pb_map_item_t *item = &pb_items.rows[pb_items.fixed++];
        *item = row_of(number);
        item->goal = goal_of(item);
    }
}

void pb_items_forget(void) {
    for (int area = 0; area < MAX_AREAS; area++) free(seconds_from[area]);
}

/* Now or a decision ago, since a teleporter may stand beside the item. */
static int nearest_player(const q3_vec3 place) {
    int nearest = -1;
    float least = INFINITY;
    for (int client = 0; client < pb_game.max_clients; client++) {
        float distance = fminf(pb_distance(pb_player(client)->origin, place),
                               pb_distance(last_origins[client], place));
        if (pb_entity(client)->linked && distance < least) least = distance, nearest = client;
    }
    return nearest;
}

/* A dropped item gets a row once it lies still. A flag takes one even from a weapon. */
static void note_dropped(int number) {
    pb_map_item_t *rows = &pb_items.rows[pb_items.fixed], *vacant = NULL;
    for (int i = 0; i < PB_DROPPED_ROWS; i++) {
        if (rows[i].present && rows[i].entity == number) return;
        if (!rows[i].present && rows[i].taker < 0) vacant = &rows[i];
    }
    int kind = pb_entity(number)->model;
    if (!vacant && kind >= PB_ITEM_RED_FLAG)
        for (int i = 0; i < PB_DROPPED_ROWS; i++)
            if (rows[i].kind < PB_ITEM_RED_FLAG) vacant = &rows[i];
    if (!vacant) return;
    *vacant = row_of(number);
    pb_copy(vacant->goal.origin, vacant->origin);
    bool in_lava = pb_game.engine(Q3_POINT_CONTENTS, vacant->origin, (intptr_t)Q3_NO_ENTITY) &
                   Q3_CONTENTS_HARMFUL;
    if (pb_areas_exist() && !in_lava) vacant->goal.area = pb_area_near(vacant->origin);
}

void pb_items_note_returns(void) {
    for (pb_map_item_t *item = pb_items.rows; item < pb_items.rows + pb_items.fixed; item++)
        if (!item->present) item->present = is_present(pb_entity(item->entity));
}

void pb_items_advance(void) {
    for (int row = 0; row < pb_items_rows(); row++) {
        pb_map_item_t *item = &pb_items.rows[row];
        const q3_entity_t *entity = pb_entity(item->entity);
        bool present = is_present(entity) && entity->model == item->kind &&
                       (row < pb_items.fixed || item->present);
        item->taker = item->present && !present ? nearest_player(item->origin) : -1;
        item->present = present;
    }
    for (int client = 0; client < pb_game.max_clients; client++)
        pb_copy(last_origins[client], pb_player(client)->origin);
    for (int number = Q3_MAX_CLIENTS; surveyed && number < pb_game.entity_count; number++) {
        const q3_entity_t *entity = pb_entity(number);
        if (is_item(entity) && entity->dropped && is_present(entity) &&
            !pb_distance(entity->velocity, (q3_vec3){0}))
            note_dropped(number);
    }
}

const float *pb_items_seconds_from(int area) {
    area %= MAX_AREAS;
    if (seconds_from[area]) return seconds_from[area];
    float *seconds = seconds_from[area] = calloc((size_t)pb_items.fixed + 1, sizeof *seconds);
    if (!seconds) pb_fail("out of memory");
    for (int row = 0; row < pb_items.fixed; row++)
        seconds[row] = pb_area_seconds(area, NULL, pb_items.rows[row].goal.area);
    return seconds;
}

void pb_items_learn_routes(void) {
    q3_area_t info;
    if (routes_learnt || !pb_areas_exist()) return;
    routes_learnt = true;
    for (int area = 1; pb_game.engine(Q3_BOTLIB_AREA_INFO, (intptr_t)area, &info); area++)
        if (pb_game.engine(Q3_BOTLIB_AREA_EXITS, (intptr_t)area)) pb_items_seconds_from(area);
}

const q3_goal_t *pb_items_goal_at(const q3_vec3 place) {
    for (const pb_map_item_t *item = pb_items.rows; item < pb_items.rows + pb_items.fixed; item++)
        if (memcmp(item->origin, place, sizeof(q3_vec3)) == 0) return &item->goal;
    return NULL;
}
