/* What a seat under limits knows of the items. It knows where they spawn, and learns that one is
 * gone or back only by taking it, or by seeing or hearing that. */
#pragma once

#include "protocol.h"
#include "view.h"

/* Times are the game's, and 0 is never. */
typedef struct {
    int taken_time, missing_time;
    int kind, area; /* of a dropped item that it knows of; else 0 */
    q3_vec3 origin;
} pb_belief_t;

typedef struct {
    pb_belief_t held, coming;
    int due_time; /* when what is coming has been reacted to, or 0 */
} pb_item_memory_t;

typedef struct {
    int decisions;
    pb_item_memory_t items[PB_MAX_ITEMS];
} pb_recall_t;

/* Call once per decision. Fills pb_items_rows() rows, with travel times from `area`. */
void pb_recall(pb_recall_t *recall, int client, int area, const pb_view_t *view,
               const pb_limits_t *limits, pb_item_t *rows);
