#include "recall.h"

#include "areas.h"
#include "items.h"
#include "vector.h"

/* Each item gets a glance in one decision of so many. One underfoot is felt to be missing. */
enum { GLANCE_INTERVAL = 3, UNDERFOOT = 40 };
/* To a poor sense of the map, an item that was gone within so many seconds is that much further. */
enum { FORGOTTEN = 10, GONE_ITEM_SECONDS = 1 };

static bool shows(const pb_view_t *view, int client, const q3_vec3 place) {
    return pb_distance(place, pb_player(client)->origin) < UNDERFOOT ||
           pb_view_shows_point(view, place);
}

static void learn_late(pb_item_memory_t *memory, pb_belief_t belief, const pb_limits_t *limits) {
    memory->coming = belief;
    memory->due_time = pb_game.time + (int)limits->reaction;
}

static void glance_at_fixed(pb_item_memory_t *memory, const pb_map_item_t *item, int client,
                            const pb_view_t *view, const pb_limits_t *limits) {
    pb_belief_t belief = memory->held;
    if (item->present && !belief.taken_time && !belief.missing_time) return;
    if (!shows(view, client, item->origin)) return;
    belief.missing_time = pb_game.time;
    learn_late(memory, item->present ? (pb_belief_t){0} : belief, limits);
}

static void glance_at_dropped(pb_item_memory_t *memory, const pb_map_item_t *item, int client,
                              const pb_view_t *view, const pb_limits_t *limits) {
    const pb_belief_t *held = &memory->held;
    if (item->present && held->kind && !pb_distance(held->origin, item->origin)) return;
    if (item->present && shows(view, client, item->origin)) {
        pb_belief_t belief = {.kind = item->kind, .area = item->goal.area};
        pb_copy(belief.origin, item->origin);
        learn_late(memory, belief, limits);
    } else if (held->kind && shows(view, client, held->origin)) {
        learn_late(memory, (pb_belief_t){0}, limits);
    }
}

static void note_taking(pb_item_memory_t *memory, const pb_map_item_t *item, int client,
                        const pb_view_t *view, const pb_limits_t *limits) {
    pb_belief_t taken = {.taken_time = pb_game.time, .missing_time = pb_game.time};
    float distance = pb_distance(item->origin, pb_player(client)->origin);
    if (item->taker == client) *memory = (pb_item_memory_t){.held = taken};
    else if (distance <= limits->hear_steps || pb_view_shows_point(view, item->origin))
        learn_late(memory, taken, limits);
}

static float seconds_since(int time) {
    return time ? fminf((float)(pb_game.time - time) / 1000, PB_NEVER) : PB_NEVER;
}

void pb_recall(pb_recall_t *recall, int client, int area, const pb_view_t *view,
               const pb_limits_t *limits, pb_item_t *rows) {
    const float *origin = pb_player(client)->origin, *seconds = pb_items_seconds_from(area);
    int count = pb_items_rows();
    recall->decisions++;
    for (int row = 0; row < count; row++) {
        const pb_map_item_t *item = &pb_items.rows[row];
        pb_item_memory_t *memory = &recall->items[row];
        const pb_belief_t *held = &memory->held;
        bool fixed = row < pb_items.fixed;
        if (item->taker >= 0) note_taking(memory, item, client, view, limits);
        else if (!memory->due_time && (row + recall->decisions) % GLANCE_INTERVAL == 0)
            (fixed ? glance_at_fixed : glance_at_dropped)(memory, item, client, view, limits);
        if (memory->due_time && pb_game.time >= memory->due_time)
            memory->held = memory->coming, memory->due_time = 0;

        const float *place = fixed ? item->origin : held->origin;
        float travel = fixed ? seconds[row] : pb_area_seconds(area, NULL, held->area);
        rows[row] = (pb_item_t){
            .kind = (float)(fixed ? item->kind : held->kind),
            /* The library's time leaves out the way across the first and the last area. */
            .travel = fmaxf(travel, pb_distance(origin, place) / Q3_RUN_SPEED),
            .taken = seconds_since(held->taken_time),
            .missing = seconds_since(held->missing_time),
        };
        float effort = rows[row].travel + (rows[row].missing < FORGOTTEN ? GONE_ITEM_SECONDS : 0);
        if (effort > limits->map_sense && limits->map_sense < PB_NEVER &&
            rows[row].kind < PB_ITEM_RED_FLAG)
            rows[row].travel = PB_NEVER;
        PB_SET_XYZ(rows[row], , place);
    }
}
