/* Counts the health that living players lose to damage: no decay, and no overkill. */
#pragma once

#include "game.h"

typedef struct {
    int dealt, taken, frags, deaths;
} pb_score_t;

/* Running totals. Damage from oneself or the map counts as taken, and as nobody's dealt. */
extern pb_score_t pb_scores[Q3_MAX_CLIENTS];

/* Forwards an engine call in which players can be hurt, and counts what happens in it. */
intptr_t pb_damage_watch(int command, int argument);

/* The game traces or links between any two changes of a player's health, so the proxy calls this
 * at each trace and link. It does nothing outside pb_damage_watch. */
void pb_damage_sample(void);
