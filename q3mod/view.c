#include "view.h"

#include "vector.h"

pb_view_t pb_view_of(int client, float width) {
    const q3_player_t *player = pb_player(client);
    const float *origin = player->origin;
    float yaw = player->view_angles[Q3_YAW] / PB_DEGREES;
    pb_view_t view = {.eye = {origin[0], origin[1], origin[2] + (float)player->view_height},
                      .cos_yaw = cosf(yaw),
                      .sin_yaw = sinf(yaw),
                      .least_cosine = -1};
    if (width >= 360) return view;
    float pitch = player->view_angles[Q3_PITCH] / PB_DEGREES, level = cosf(pitch);
    pb_copy(view.ahead, (q3_vec3){view.cos_yaw * level, view.sin_yaw * level, -sinf(pitch)});
    view.least_cosine = cosf(width / 2 / PB_DEGREES);
    return view;
}

bool pb_view_shows_point(const pb_view_t *view, const q3_vec3 point) {
    if (view->least_cosine > -1) {
        float along = 0;
        for (int i = 0; i < 3; i++) along += (point[i] - view->eye[i]) * view->ahead[i];
        if (along < view->least_cosine * pb_distance(point, view->eye)) return false;
        /* The map's own table of what can be seen from where is far cheaper than a trace. */
        if (!pb_game.engine(Q3_IN_PVS, view->eye, point)) return false;
    }
    return pb_trace(view->eye, point).fraction == 1;
}

bool pb_view_shows_player(const pb_view_t *view, int other) {
    const q3_player_t *them = pb_player(other);
    q3_vec3 head = {them->origin[0], them->origin[1], them->origin[2] + (float)them->view_height};
    return pb_view_shows_point(view, them->origin) || pb_view_shows_point(view, head);
}
