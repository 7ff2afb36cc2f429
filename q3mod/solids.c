#include "solids.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vector.h"

/* The parts of a BSP file (IBSP 46) that collisions use. */
enum { SHADERS = 1, PLANES, MODELS = 7, BRUSHES, SIDES, VERTICES, SURFACES = 13, LUMPS = 17 };
enum { CURVED = 2, BOX_SIDES = 6 };
typedef struct { int32_t first, count; } range_t;
typedef struct { int32_t magic[2]; range_t lumps[LUMPS]; } header_t;
typedef struct { char name[64]; int32_t flags, contents; } shader_t;
typedef struct { q3_vec3 mins, maxs; range_t surfaces, brushes; } model_t;
typedef struct { range_t sides; int32_t shader; } brush_t;
typedef struct { int32_t plane, shader; } side_t;
typedef struct { q3_vec3 place; int32_t pad[8]; } vertex_t;
typedef struct { int32_t shader, fog, kind; range_t vertices; int32_t pad[21]; } surface_t;

static const header_t *file;
#define LUMP(type, number) ((const type *)((const char *)file + file->lumps[number].first))

/* The world's, in groups of neighbours in the file with a box round each. Then come the movers. */
enum { GROUP = 16 };
static pb_solid_t *solids, *groups;
static const pb_solid_t **found;
static int count;

void pb_solids_open(void) {
    char name[PATH_MAX], path[PATH_MAX];
    sprintf(name, "maps/%s.bsp", pb_cvar("mapname", "").string);
    pb_path_beside_module(name, path);
    int handle = open(path, O_RDONLY);
    file = mmap(NULL, (size_t)lseek(handle, 0, SEEK_END), PROT_READ, MAP_PRIVATE, handle, 0);
    if (file == MAP_FAILED) pb_fail("cannot read %s", path);
    close(handle);
}

static void *allocate(int records, size_t size) {
    void *memory = calloc((size_t)records, size);
    if (!memory) pb_fail("out of memory");
    return memory;
}

static bool is_solid(int shader) {
    return LUMP(shader_t, SHADERS)[shader].contents & Q3_CONTENTS_SOLID;
}

static void enclose(pb_solid_t *box, const q3_vec3 mins, const q3_vec3 maxs, bool first) {
    for (int i = 0; i < 3; i++) {
        box->mins[i] = first ? mins[i] : fminf(box->mins[i], mins[i]);
        box->maxs[i] = first ? maxs[i] : fmaxf(box->maxs[i], maxs[i]);
    }
}

static void add_brush(range_t sides, pb_plane_t *planes) {
    pb_solid_t *solid = &solids[count++];
    for (int i = 0; i < sides.count; i++)
        planes[i] = LUMP(pb_plane_t, PLANES)[LUMP(side_t, SIDES)[sides.first + i].plane];
    /* A brush's first six sides are those of its box. */
    for (int i = 0; i < 3; i++)
        solid->mins[i] = -planes[2 * i].distance, solid->maxs[i] = planes[2 * i + 1].distance;
    solid->planes = planes;
    solid->plane_count = sides.count <= PB_MOST_PLANES ? sides.count : 0;
}

static void add_curve(range_t points) {
    const vertex_t *vertices = &LUMP(vertex_t, VERTICES)[points.first];
    for (int i = 0; i < points.count; i++)
        enclose(&solids[count], vertices[i].place, vertices[i].place, i == 0);
    count++;
}

void pb_solids_read(void) {
    if (!file || solids) return;
    model_t world = *LUMP(model_t, MODELS);
    int most = world.brushes.count + world.surfaces.count + Q3_MAX_ENTITIES;
    solids = allocate(most, sizeof *solids);
    groups = allocate(most / GROUP, sizeof *groups);
    found = allocate(most + 1, sizeof *found);
    pb_plane_t *planes = allocate(file->lumps[SIDES].count / (int)sizeof(side_t), sizeof *planes);
    for (int i = 0; i < world.brushes.count; i++) {
        brush_t brush = LUMP(brush_t, BRUSHES)[world.brushes.first + i];
        if (is_solid(brush.shader) && brush.sides.count >= BOX_SIDES)
            add_brush(brush.sides, planes + brush.sides.first);
    }
    for (int i = 0; i < world.surfaces.count; i++) {
        const surface_t *surface = &LUMP(surface_t, SURFACES)[world.surfaces.first + i];
        if (surface->kind == CURVED && is_solid(surface->shader)) add_curve(surface->vertices);
    }
    for (int i = 0; i < count; i++)
        enclose(&groups[i / GROUP], solids[i].mins, solids[i].maxs, i % GROUP == 0);
}

static bool touches(const pb_solid_t *solid, const q3_vec3 mins, const q3_vec3 maxs) {
    bool apart = false;
    for (int i = 0; i < 3; i++) apart |= (solid->mins[i] > maxs[i]) | (solid->maxs[i] < mins[i]);
    return !apart;
}

const pb_solid_t **pb_solids_in(const q3_vec3 mins, const q3_vec3 maxs) {
    if (!solids) return NULL;
    const pb_solid_t **next = found;
    for (int first = 0; first < count; first += GROUP) {
        if (!touches(&groups[first / GROUP], mins, maxs)) continue;
        for (int i = first; i < first + GROUP && i < count; i++)
            *next = &solids[i], next += touches(&solids[i], mins, maxs);
    }
    pb_solid_t *mover = &solids[count];
    for (int number = 0; number < pb_game.entity_count; number++) {
        const q3_entity_t *entity = pb_entity(number);
        if (!entity->linked || !(entity->contents & Q3_CONTENTS_SOLID)) continue;
        enclose(mover, entity->world_mins, entity->world_maxs, true);
        if (touches(mover, mins, maxs)) *next++ = mover++;
    }
    *next = NULL;
    return found;
}
