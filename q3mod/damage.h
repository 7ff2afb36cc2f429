/* Counts the health and armour that living players lose to damage: no decay, and no overkill. */
#pragma once

#include "game.h"

typedef struct {
    int dealt, taken, frags, deaths, suicides;
} pb_score_t;

/* Running totals. Only what a player does to opponents counts as dealt, or as a frag. */
extern pb_score_t pb_scores[Q3_MAX_CLIENTS];

/* Forwards an engine call in which players can be hurt, and counts what happens in it. */
intptr_t pb_damage_watch(int command, int argument);

/* The game traces, links or prints between any two changes of a player's health, so the proxy calls
 * this at each of those. It does nothing outside pb_damage_watch. A print can come in the middle
 * of a hit, after the armour's part, so it takes `only_hits` that are complete. */
void pb_damage_sample(bool only_hits);
