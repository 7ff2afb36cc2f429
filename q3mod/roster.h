/* Who is on a live server. The names of the agents that should be there are kept in the pb_bots
 * setting, because the engine unloads this module at every map change. */
#pragma once

#include "seat.h"

typedef enum { PB_OTHER, PB_AGENT, PB_PERSON } pb_kind_t;

typedef struct {
    pb_kind_t kind;
    char name[PB_MAX_NAME]; /* of an agent */
    pb_seat_t seat;
} pb_member_t;

extern pb_member_t pb_roster[Q3_MAX_CLIENTS];

void pb_roster_add(const char *name);
void pb_roster_remove(const char *name);

/* Seats each listed agent that is not in the game, if there is room. */
void pb_roster_fill(void);

/* These take the engine's calls of the same names. */
intptr_t pb_roster_connect(int client, int first_time, int is_bot);
void pb_roster_begin(int client);
void pb_roster_disconnect(int client);
