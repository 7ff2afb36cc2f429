#include "crowd.h"

#include "game.h"

enum { NEARLY_FULL = 768, RESTING_MSEC = 1000 };

/* Every bullet takes an entity, which then rests for a second. The game means to cut that rest
 * short when it has no others, but OpenArena's stops the server instead. A freed entity is all
 * zero but for its class and the time at which it was freed, so that time is found and cleared. */
void pb_crowd_release_entities(void) {
    if (pb_game.entity_count < NEARLY_FULL) return;
    size_t first = sizeof(q3_entity_t) / 4, count = (size_t)pb_game.entity_size / 4;
    for (int number = Q3_MAX_CLIENTS; number < pb_game.entity_count; number++) {
        int32_t *words = (int32_t *)pb_entity(number);
        if (pb_entity(number)->number) continue;
        for (size_t i = first; i < count; i++)
            if (words[i] < pb_game.time && words[i] >= pb_game.time - RESTING_MSEC) words[i] = 0;
    }
}
