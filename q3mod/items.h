/* The map's items as they truly are. What a seat knows of them is in recall.h. */
#pragma once

#include "game.h"
#include "protocol.h"

enum { PB_DROPPED_ROWS = 6 };

typedef struct {
    int entity, kind; /* the kind is 0 in an unused row for dropped items */
    q3_vec3 origin;
    q3_goal_t goal;
    bool present;
    int taker; /* who took it since the last decision, or -1 */
} pb_map_item_t;

typedef struct {
    int fixed; /* the items that the map spawns. The rows for dropped ones follow them */
    pb_map_item_t rows[PB_MAX_ITEMS];
} pb_items_t;

extern pb_items_t pb_items;

/* 0 until the map has been surveyed. */
int pb_items_rows(void);

void pb_items_survey(void);
void pb_items_forget(void);

/* Call once per decision, before any seat observes. */
void pb_items_advance(void);

/* The seconds from an area to each fixed item, kept from its first use on. */
const float *pb_items_seconds_from(int area);

/* Asks for every route to every item, so that forked matches share the answers. */
void pb_items_learn_routes(void);

/* The goal that the bot library gives for the item at exactly this place, or NULL. */
const q3_goal_t *pb_items_goal_at(const q3_vec3 place);

/* Call after each frame: an item may return and be taken again between two decisions. */
void pb_items_note_returns(void);
