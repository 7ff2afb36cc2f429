/* The one list of a server's bots: the setting pb_bots, which the engine keeps over map changes and
 * saves for its next start. The console and the controller both edit it.
 *
 * Commas part its entries, or spaces if it has no comma. An entry is a name, then any of
 * \level\3, \team\red, \model\major and \agent\sniper. */
#pragma once

#include "drive.h"

/* 0 and "" leave the choice to the controller. */
typedef struct {
    char name[PB_MAX_NAME], model[PB_MAX_NAME], agent[PB_MAX_NAME];
    int team, level;
} pb_listed_t;

typedef struct {
    int count;
    pb_listed_t bots[Q3_MAX_CLIENTS];
} pb_roster_t;

/* As the setting has it now. */
const pb_roster_t *pb_roster(void);

/* The first time that a controller's run is heard, its names replace those of the run before. */
void pb_roster_adopt(const pb_drive_t *drive);

/* Returns whether the name was there. */
bool pb_roster_strike(const char *name);

/* pb_add and pb_remove. Each reads the console's words, and always answers. */
void pb_roster_add_command(void);
void pb_roster_remove_command(void);
