/* The map's solids as convex shapes, read from its file. Only shortcuts use them. */
#pragma once

#include "game.h"

typedef struct {
    q3_vec3 normal;
    float distance;
} pb_plane_t;

enum { PB_MOST_PLANES = 64 };

/* Of a curved surface, a door or a lift, only the box is known, and it has no planes. */
typedef struct {
    q3_vec3 mins, maxs;
    int plane_count;
    const pb_plane_t *planes;
} pb_solid_t;

/* Keeps hold of the running map's file, which is removed once the server is ready. */
void pb_solids_open(void);

/* Reads it, if it is open. Call before forking. */
void pb_solids_read(void);

/* Those whose boxes touch this one, up to a NULL and until the next call. NULL if none are read. */
const pb_solid_t **pb_solids_in(const q3_vec3 mins, const q3_vec3 maxs);
