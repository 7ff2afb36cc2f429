#include "grid.h"

#include <math.h>

#include "fan.h"

enum { MAX_CELLS = PB_MAX_GRID_SIZE * PB_MAX_GRID_SIZE };

/* The engine stops a ray 1/8 unit short of a surface; twice that leaves no doubt. */
static const float DOUBTFUL_CLEARANCE = 0.25f;
/* Rise over run of the steepest stairs that still count as open ground. */
static const float STEEPEST_CLIMB = 0.75f;
static const float WALKABLE_NORMAL = 0.7f;

static const uint8_t UNJUDGED[PB_TIERS] = {PB_DOUBTFUL, PB_DOUBTFUL, PB_DOUBTFUL};

pb_room_t pb_room;

static bool is_clear(const q3_vec3 eye, const q3_vec3 end, pb_verdict_t verdict) {
    return verdict == PB_DOUBTFUL ? pb_trace(eye, end).fraction == 1 : verdict == PB_CLEAR;
}

/* A level ray runs into stairs and slopes. They are open if ground is in sight above the cell. */
static bool ground_rises_to(const q3_vec3 eye, const q3_vec3 cell, const uint8_t *verdicts) {
    float run = hypotf(cell[0] - eye[0], cell[1] - eye[1]);
    for (int step = 1; step <= 2; step++) {
        q3_vec3 above = {cell[0], cell[1], cell[2] + run * STEEPEST_CLIMB * (float)step / 2};
        if (!is_clear(eye, above, verdicts[step])) continue;
        q3_trace_t drop = pb_trace(above, (q3_vec3){cell[0], cell[1], cell[2] - 1});
        return drop.fraction < 1 && drop.normal[2] >= WALKABLE_NORMAL;
    }
    return false;
}

static bool engine_reaches(const q3_vec3 eye, float dx, float dy, const uint8_t *verdicts) {
    q3_vec3 cell = {eye[0] + dx, eye[1] + dy, eye[2]};
    return is_clear(eye, cell, verdicts[0]) || ground_rises_to(eye, cell, verdicts);
}

/* By how much the room's solids could grow before they stopped each ray; negative if they do.
 * These loops compile to vector code, far faster than tracing. */
static void room_clearances(const q3_vec3 eye, int count, const float *restrict dx,
                            const float *restrict dy, float *restrict clearance) {
    float eye_x = eye[0], eye_y = eye[1], room = pb_room.half_width;
    for (int i = 0; i < count; i++)
        clearance[i] = room - fmaxf(fabsf(eye_x + dx[i]), fabsf(eye_y + dy[i]));

    for (int c = 0; c < pb_room.column_count; c++) {
        float x = eye_x - pb_room.columns[c].x, y = eye_y - pb_room.columns[c].y;
        float half = pb_room.columns[c].half_width;
        for (int i = 0; i < count; i++) {
            /* A segment misses a square if x, y or the segment's normal separates them. */
            float along_x = fabsf(x + dx[i] / 2) - fabsf(dx[i]) / 2;
            float along_y = fabsf(y + dy[i] / 2) - fabsf(dy[i]) / 2;
            float across = fabsf(x * dy[i] - y * dx[i]) / (fabsf(dx[i]) + fabsf(dy[i]) + 1e-6f);
            clearance[i] = fminf(clearance[i], fmaxf(fmaxf(along_x, along_y), across) - half);
        }
    }
}

void pb_grid_trace(const pb_view_t *view, const pb_sensor_t *sensor, uint8_t *restrict cells) {
    int size = sensor->size, middle = size / 2, count = size * size;
    float scratch[3 * MAX_CELLS];
    float *dx = scratch, *dy = dx + count, *clearance = dy + count;
    float cell_width = sensor->width / (float)size;
    float step_x = view->cos_yaw * cell_width, step_y = view->sin_yaw * cell_width;
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++) {
            float ahead = (float)(middle - row), left = (float)(middle - column);
            dx[row * size + column] = ahead * step_x - left * step_y;
            dy[row * size + column] = ahead * step_y + left * step_x;
        }

    if (!pb_room.half_width) {
        uint8_t verdicts[MAX_CELLS][PB_TIERS];
        pb_fan_judge(view, sensor, STEEPEST_CLIMB / 2, verdicts);
        for (int i = 0; i < count; i++)
            cells[i] = engine_reaches(view->eye, dx[i], dy[i], verdicts[i]);
        return;
    }
    room_clearances(view->eye, count, dx, dy, clearance);
    int doubtful = 0;
    for (int i = 0; i < count; i++) {
        cells[i] = clearance[i] > 0;
        doubtful += fabsf(clearance[i]) < DOUBTFUL_CLEARANCE;
    }
    for (int i = 0; doubtful && i < count; i++)
        if (fabsf(clearance[i]) < DOUBTFUL_CLEARANCE)
            cells[i] = engine_reaches(view->eye, dx[i], dy[i], UNJUDGED);
}

void pb_grid_mark(const pb_view_t *view, const pb_sensor_t *sensor, const q3_vec3 position,
                  uint8_t *cells) {
    int size = sensor->size, middle = size / 2;
    float dx = position[0] - view->eye[0], dy = position[1] - view->eye[1];
    float cells_per_unit = (float)size / sensor->width;
    long row = middle - lrintf((dx * view->cos_yaw + dy * view->sin_yaw) * cells_per_unit);
    long column = middle - lrintf((dy * view->cos_yaw - dx * view->sin_yaw) * cells_per_unit);
    if (row >= 0 && row < size && column >= 0 && column < size)
        cells[row * size + column] = PB_CELL_OPPONENT;
}
