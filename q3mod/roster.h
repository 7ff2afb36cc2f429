/* Who is on a live server. The names of the agents that should be there are kept in the pb_bots
 * setting, because the engine unloads this module at every map change. */
#pragma once

#include <stdint.h>
#include "protocol.h"

void pb_roster_add(const char *name);
void pb_roster_remove(const char *name);

/* Seats each listed agent that is not in the game, if there is room. */
void pb_roster_fill(void);

/* These take the engine's calls of the same names. */
intptr_t pb_roster_connect(int client, int first_time, int is_bot);
void pb_roster_begin(int client);
void pb_roster_disconnect(int client);
