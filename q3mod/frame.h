/* The message that tells a live controller how the game stands. */
#pragma once

#include "drive.h"
#include "link.h"

/* Observes every seat that the last drive asks for, so call it once per decision. */
void pb_frame_send(pb_link_t *link, int tick, const pb_drive_t *drive);
