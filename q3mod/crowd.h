/* Keeps a crowded server from running out of entities. */
#pragma once

/* Call it after each frame. */
void pb_crowd_release_entities(void);
