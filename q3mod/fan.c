#include "fan.h"

#include <stdlib.h>

#include "solids.h"
#include "vector.h"

/* The engine's surfaces are 1/8 unit out, and a map's compiler drops slivers of brushes. */
static const float NEAR_MISS = 0.25f, DEEP = 1, SLACK = 2;

enum { LANES = 4, MOST_RAYS = PB_MAX_GRID_SIZE * PB_MAX_GRID_SIZE + LANES, SECTORS = 256 };

typedef float floats_t __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t flags_t __attribute__((vector_size(LANES * sizeof(int32_t))));

/* A grid's rays in the order of their sectors, so that those toward one solid lie together. */
typedef struct {
    int bundles, first_ray[SECTORS + 1];
    struct {
        floats_t ahead, left, run; /* in cells */
        flags_t cell;
    } rays[MOST_RAYS / LANES];
} fan_t;

/* A solid as the eye sees it. A ray's product with a face is 1 over the share of its length at
 * which it crosses that face. It enters by the front faces and leaves by the back ones. */
typedef struct {
    int fronts, backs;
    q3_vec3 front[PB_MOST_PLANES], back[PB_MOST_PLANES];
} hull_t;

/* Grows with the angle from straight ahead, without the cost of an arc tangent. */
static int sector_of(float ahead, float left) {
    float lean = ahead / (fabsf(ahead) + fabsf(left) + 1e-9f);
    return (int)((left < 0 ? 3 + lean : 1 - lean) * (SECTORS / 4)) % SECTORS;
}

static const fan_t *fan_of(int size) {
    static fan_t *fans[PB_MAX_GRID_SIZE + 1];
    if (fans[size]) return fans[size];
    fan_t *fan = fans[size] = calloc(1, sizeof *fan);
    if (!fan) pb_fail("out of memory");
    int ray = 0;
    for (int sector = 0; sector < SECTORS; fan->first_ray[++sector] = ray)
        for (int cell = 0; cell < size * size; cell++) {
            float ahead = (float)(size / 2 - cell / size), left = (float)(size / 2 - cell % size);
            if (sector_of(ahead, left) != sector) continue;
            fan->rays[ray / LANES].ahead[ray % LANES] = ahead;
            fan->rays[ray / LANES].left[ray % LANES] = left;
            fan->rays[ray / LANES].run[ray % LANES] = hypotf(ahead, left);
            fan->rays[ray / LANES].cell[ray % LANES] = cell;
            ray++;
        }
    fan->bundles = (ray + LANES - 1) / LANES;
    return fan;
}

static int sector_in_view(const pb_view_t *view, float x, float y) {
    return sector_of(x * view->cos_yaw + y * view->sin_yaw, y * view->cos_yaw - x * view->sin_yaw);
}

/* How many bundles, from `first` on and round the fan, point at a box about the eye. */
static int bundles_toward(const fan_t *fan, const pb_view_t *view, const q3_vec3 low,
                          const q3_vec3 high, int *first) {
    bool east = low[0] > 0, west = high[0] < 0, north = low[1] > 0, south = high[1] < 0;
    *first = 0;
    if (!(east || west || north || south)) return fan->bundles;
    /* The two corners of its outline. */
    int right = sector_in_view(view, north || (west && !south) ? high[0] : low[0],
                               west || (south && !east) ? high[1] : low[1]);
    int left = sector_in_view(view, south || (west && !north) ? high[0] : low[0],
                              east || (south && !west) ? high[1] : low[1]);
    *first = fan->first_ray[right] / LANES;
    return (fan->first_ray[left + 1] + LANES - 1) / LANES + (left < right) * fan->bundles - *first;
}

/* Grown by the margin, or shrunk by a negative one. */
static void build_hull(hull_t *hull, const pb_plane_t *planes, int count, const pb_view_t *view,
                       float cell_width, float margin) {
    hull->fronts = hull->backs = 0;
    for (const pb_plane_t *plane = planes; plane < planes + count; plane++) {
        const float *normal = plane->normal, *eye = view->eye;
        float height = normal[0] * eye[0] + normal[1] * eye[1] + normal[2] * eye[2];
        height -= plane->distance + margin;
        float scale = -cell_width / (height + copysignf(1e-3f, height));
        float *face = scale < 0 ? hull->front[hull->fronts++] : hull->back[hull->backs++];
        face[0] = (normal[0] * view->cos_yaw + normal[1] * view->sin_yaw) * scale;
        face[1] = (normal[1] * view->cos_yaw - normal[0] * view->sin_yaw) * scale;
        face[2] = normal[2] * scale;
    }
}

static flags_t meets(const hull_t *hull, floats_t ahead, floats_t left, floats_t up) {
    floats_t leaves = (floats_t){0} + 1;
    for (int i = 0; i < hull->backs; i++) {
        floats_t crossing = hull->back[i][0] * ahead + hull->back[i][1] * left + hull->back[i][2] * up;
        flags_t sooner = crossing > leaves;
        leaves = (floats_t)(((flags_t)crossing & sooner) | ((flags_t)leaves & ~sooner));
    }
    flags_t hits = ~(flags_t){0};
    for (int i = 0; i < hull->fronts; i++)
        hits &= hull->front[i][0] * ahead + hull->front[i][1] * left + hull->front[i][2] * up >= leaves;
    return hits;
}

static bool any(flags_t flags) { return flags[0] | flags[1] | flags[2] | flags[3]; }

typedef struct {
    const fan_t *fan;
    const pb_view_t *view;
    float cell_width, slope, reach;
    struct {
        flags_t near, deep;
    } hits[MOST_RAYS / LANES][PB_TIERS];
} sweep_t;

static void sweep_over(sweep_t *sweep, const pb_solid_t *solid) {
    const pb_view_t *view = sweep->view;
    const fan_t *fan = sweep->fan;
    q3_vec3 low, high;
    float nearest = 0, furthest = 0;
    for (int i = 0; i < 3; i++)
        low[i] = solid->mins[i] - view->eye[i] - SLACK, high[i] = solid->maxs[i] - view->eye[i] + SLACK;
    for (int i = 0; i < 2; i++) {
        float gap = fmaxf(fmaxf(low[i], -high[i]), 0), span = fmaxf(-low[i], high[i]);
        nearest += gap * gap, furthest += span * span;
    }
    nearest = sqrtf(nearest), furthest = fminf(sqrtf(furthest), sweep->reach);
    if (nearest > furthest) return;

    int first, count = bundles_toward(fan, view, low, high, &first);
    hull_t grown, shrunk;
    bool has_grown = false, has_shrunk = false;
    for (int tier = 0; tier < PB_TIERS; tier++) {
        float slope = sweep->slope * (float)tier;
        if (slope * nearest > high[2] || slope * furthest < low[2]) continue;
        for (int i = 0, bundle = first; i < count; i++, bundle++) {
            if (bundle >= fan->bundles) bundle = 0;
            __auto_type hits = &sweep->hits[bundle][tier];
            if (!any(~hits->deep)) continue;
            if (!has_grown && solid->plane_count) {
                build_hull(&grown, solid->planes, solid->plane_count, view, sweep->cell_width, NEAR_MISS);
            } else if (!has_grown) {
                pb_plane_t sides[6] = {0};
                for (int axis = 0; axis < 3; axis++) {
                    sides[axis].normal[axis] = 1, sides[axis].distance = solid->maxs[axis];
                    sides[3 + axis].normal[axis] = -1, sides[3 + axis].distance = -solid->mins[axis];
                }
                build_hull(&grown, sides, 6, view, sweep->cell_width, SLACK);
            }
            has_grown = true;
            __auto_type rays = &fan->rays[bundle];
            flags_t near = meets(&grown, rays->ahead, rays->left, rays->run * slope);
            hits->near |= near;
            /* The engine lets a ray out of a brush that it starts in. */
            if (!any(near & ~hits->deep) || !solid->plane_count || !grown.fronts) continue;
            if (!has_shrunk)
                build_hull(&shrunk, solid->planes, solid->plane_count, view, sweep->cell_width, -DEEP);
            has_shrunk = true;
            hits->deep |= meets(&shrunk, rays->ahead, rays->left, rays->run * slope);
        }
    }
}

void pb_fan_judge(const pb_view_t *view, const pb_sensor_t *sensor, float slope,
                  uint8_t verdicts[][PB_TIERS]) {
    static sweep_t sweep;
    const float *eye = view->eye;
    float cell_width = sensor->width / (float)sensor->size;
    float reach = cell_width * (float)(sensor->size / 2) * (float)M_SQRT2 + SLACK;
    float top = eye[2] + reach * slope * (PB_TIERS - 1) + SLACK;
    const pb_solid_t **solids = pb_solids_in((q3_vec3){eye[0] - reach, eye[1] - reach, eye[2] - SLACK},
                                             (q3_vec3){eye[0] + reach, eye[1] + reach, top});
    memset(verdicts, PB_DOUBTFUL, pb_cells(sensor) * PB_TIERS);
    if (!solids) return;
    const fan_t *fan = sweep.fan = fan_of(sensor->size);
    sweep.view = view, sweep.cell_width = cell_width, sweep.slope = slope, sweep.reach = reach;
    memset(sweep.hits, 0, (size_t)fan->bundles * sizeof sweep.hits[0]);
    for (; *solids; solids++) sweep_over(&sweep, *solids);
    for (size_t ray = 0; ray < pb_cells(sensor); ray++)
        for (int tier = 0; tier < PB_TIERS; tier++) {
            __auto_type hits = &sweep.hits[ray / LANES][tier];
            verdicts[fan->rays[ray / LANES].cell[ray % LANES]][tier] =
                hits->deep[ray % LANES] ? PB_BLOCKED : hits->near[ray % LANES] ? PB_DOUBTFUL : PB_CLEAR;
        }
}
