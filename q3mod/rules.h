/* The one-weapon modes: the same weapon for all, and in sparring no deaths. */
#pragma once

#include "game.h"

typedef struct {
    int weapon; /* 0 leaves the server's own rules alone */
    bool sparring;
} pb_rules_t;

extern pb_rules_t pb_rules;

/* Call after every frame, so that a player who has just spawned never acts with other gear. */
void pb_rules_enforce(void);

/* How much of a hit's loss of health counts. */
int pb_rules_loss(int client, int loss, bool by_map, bool fatal);

/* Call between the fatal hit and the game's dropping of the victim's weapon. */
void pb_rules_on_death(int client);
