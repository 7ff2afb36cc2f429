#include "switches.h"

#include <stdlib.h>

#include "areas.h"
#include "vector.h"

enum { MAX_LINKS = 256, LONGEST_CHAIN = 4, MAX_VALUE = 64, BODY_RADIUS = 15, JUST_BEYOND = 256 };

/* Doors and switches go by the numbers of their brush models. */
static struct {
    int door, trigger;
    pb_switch_t kind;
} links[MAX_LINKS];
static int link_count = -1;

typedef struct {
    char text[MAX_VALUE];
} value_t;

static value_t value_of(int entity, const char *key) {
    value_t value = {""};
    pb_game.engine(Q3_BOTLIB_MAP_ENTITY_VALUE, (intptr_t)entity, key, value.text,
                   (intptr_t)sizeof value.text);
    return value;
}

static int next_entity(int entity) {
    return (int)pb_game.engine(Q3_BOTLIB_NEXT_MAP_ENTITY, (intptr_t)entity);
}

static int model_of(int entity) {
    value_t model = value_of(entity, "model");
    return model.text[0] == '*' ? atoi(model.text + 1) : 0;
}

static void add_link(int door, int trigger) {
    if (link_count == MAX_LINKS) return;
    bool shot = atoi(value_of(trigger, "health").text) > 0;
    links[link_count].door = door;
    links[link_count].trigger = model_of(trigger);
    links[link_count++].kind = shot ? PB_SHOOT_SWITCH : PB_TOUCH_SWITCH;
}

/* Follows relays and delays back to whatever a player can set off. */
static void link_triggers(int door, int entity, int depth) {
    value_t name = value_of(entity, "targetname");
    for (int other = next_entity(0); name.text[0] && other; other = next_entity(other)) {
        if (strcmp(value_of(other, "target").text, name.text) != 0) continue;
        if (model_of(other)) add_link(door, other);
        else if (depth < LONGEST_CHAIN) link_triggers(door, other, depth + 1);
    }
}

void pb_switches_survey(void) {
    if (link_count >= 0 || !pb_areas_exist()) return;
    link_count = 0;
    for (int entity = next_entity(0); entity; entity = next_entity(entity)) {
        if (strcmp(value_of(entity, "classname").text, "func_door") != 0) continue;
        if (atoi(value_of(entity, "health").text) > 0) add_link(model_of(entity), entity);
        else link_triggers(model_of(entity), entity, 0);
    }
}

static bool find_centre(int model, q3_vec3 centre) {
    for (int number = Q3_MAX_CLIENTS; number < pb_game.entity_count; number++) {
        const q3_entity_t *entity = pb_entity(number);
        if (!entity->is_brush || entity->model != model) continue;
        for (int i = 0; i < 3; i++) centre[i] = (entity->world_mins[i] + entity->world_maxs[i]) / 2;
        return true;
    }
    return false;
}

/* Such a switch lets players out from the other side. */
static bool is_just_beyond(const q3_vec3 centre, const q3_vec3 from, const q3_vec3 direction) {
    float along = 0;
    for (int i = 0; i < 2; i++) along += (centre[i] - from[i]) * direction[i];
    return along > BODY_RADIUS && pb_distance(from, centre) < JUST_BEYOND;
}

pb_switch_t pb_switches_find(int door, const q3_vec3 from, const q3_vec3 direction, q3_vec3 place) {
    pb_switch_t kind = PB_NO_SWITCH;
    float least = INFINITY;
    for (int i = 0; pb_entity(door)->is_brush && i < link_count; i++) {
        q3_vec3 centre;
        if (links[i].door != pb_entity(door)->model) continue;
        if (kind == PB_NO_SWITCH) kind = PB_SWITCH_BEYOND;
        if (!find_centre(links[i].trigger, centre) || pb_distance(from, centre) >= least ||
            (links[i].kind == PB_TOUCH_SWITCH && is_just_beyond(centre, from, direction)))
            continue;
        least = pb_distance(from, centre);
        kind = links[i].kind;
        pb_copy(place, centre);
    }
    return kind;
}
