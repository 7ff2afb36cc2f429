/* Which switch opens which door: knowledge of the map, which the bot library's routes leave out. */
#pragma once

#include "game.h"

typedef enum { PB_NO_SWITCH, PB_TOUCH_SWITCH, PB_SHOOT_SWITCH, PB_SWITCH_BEYOND } pb_switch_t;

void pb_switches_survey(void);

/* How to open the entity that bars the way. Of several switches, `place` gets the nearest. */
pb_switch_t pb_switches_find(int door, const q3_vec3 from, const q3_vec3 direction, q3_vec3 place);
