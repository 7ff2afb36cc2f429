#include "seat.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define AGENT_KEY "\\pb_agent\\"

static const float STANDING_HEIGHT = 24.125f;

static int angle_to_short(float degrees) { return (int)lrintf(degrees * (65536.0f / 360)); }

static int8_t move_key(float axis) { return Q3_FULL_MOVE * ((axis > 0) - (axis < 0)); }

int pb_seat_connect(const char *name) {
    int client = (int)pb_game.engine(Q3_BOT_ALLOCATE_CLIENT);
    if (client < 0) return -1;
    char userinfo[256];
    /* "localhost" passes a server's password. OpenArena wants 32 hex digits of its own. */
    snprintf(userinfo, sizeof userinfo,
             "\\ip\\localhost\\cl_guid\\%016X%016X\\model\\sarge\\headmodel\\sarge\\name\\%s"
             AGENT_KEY "%s", (unsigned)client, (unsigned)pb_game.time, name, name);
    pb_game.engine(Q3_SET_USERINFO, (intptr_t)client, userinfo);
    /* Connected as a person, it gets no bot AI. Flagged as a bot after that, it is moved in step
     * with the frames and sent no packets. */
    const char *denial = (const char *)pb_game.stock(Q3_GAME_CLIENT_CONNECT, client, true, false);
    if (denial) {
        pb_print("the game refused %s: %s", name, denial);
        pb_game.engine(Q3_BOT_FREE_CLIENT, (intptr_t)client);
        return -1;
    }
    pb_game.stock(Q3_GAME_CLIENT_BEGIN, client, 0, 0);
    pb_entity(client)->server_flags |= Q3_SVF_BOT;
    return client;
}

bool pb_seat_agent_name(int client, char name[PB_MAX_NAME]) {
    char userinfo[1024];
    pb_game.engine(Q3_GET_USERINFO, (intptr_t)client, userinfo, (intptr_t)sizeof userinfo);
    const char *entry = strstr(userinfo, AGENT_KEY);
    return entry && sscanf(entry, AGENT_KEY "%31[^\\]", name) == 1;
}

void pb_seat_command(pb_seat_t *seat, const pb_command_t *command) {
    q3_usercmd_t *usercmd = &seat->usercmd;
    pb_command_t wish = pb_alive(seat->client) ? *command : (pb_command_t){0};
    float turn = fabsf(wish.turn) <= 180 ? wish.turn : 0; /* false for NaN too */
    float pitch = seat->sensor.pitch ? seat->pitch_to_opponent : 0;
    usercmd->angles[Q3_YAW] = (usercmd->angles[Q3_YAW] + angle_to_short(turn)) & 0xffff;
    usercmd->angles[Q3_PITCH] =
        (angle_to_short(pitch) - pb_player(seat->client)->delta_angles[Q3_PITCH]) & 0xffff;
    usercmd->forward = move_key(wish.forward);
    usercmd->right = move_key(wish.right);
    usercmd->buttons = wish.attack > 0 ? Q3_BUTTON_ATTACK : 0;
}

void pb_seat_steer(pb_seat_t *seat, int weapon) {
    const q3_player_t *player = pb_player(seat->client);
    q3_usercmd_t usercmd = seat->usercmd;
    usercmd.server_time = pb_game.time;
    usercmd.weapon = (uint8_t)weapon;
    /* The dead respawn by pressing attack, and cannot fire until they have let go of it once. */
    if (player->stats[Q3_STAT_HEALTH] <= 0) usercmd.buttons = Q3_BUTTON_ATTACK;
    else if (player->pm_flags & Q3_PMF_RESPAWNED) usercmd.buttons = 0;
    pb_game.engine(Q3_BOTLIB_USER_COMMAND, (intptr_t)seat->client, &usercmd);

    /* The engine drops a client that does not read its messages. */
    char message[64];
    while (pb_game.engine(Q3_BOTLIB_GET_CONSOLE_MESSAGE, (intptr_t)seat->client, message,
                          (intptr_t)sizeof message)) {
    }
}

void pb_seat_place(pb_seat_t *seat, float x, float y, float yaw) {
    q3_player_t *player = pb_player(seat->client);
    q3_entity_t *entity = pb_entity(seat->client);
    q3_usercmd_t last;
    pb_game.engine(Q3_GET_USERCMD, (intptr_t)seat->client, &last);
    player->delta_angles[Q3_YAW] = angle_to_short(yaw) - last.angles[Q3_YAW];
    player->view_angles[Q3_YAW] = yaw;
    player->command_time = pb_game.time;
    player->pm_time = 0;
    player->pm_flags &= ~(Q3_PMF_KNOCKBACK | Q3_PMF_RESPAWNED);
    memset(player->velocity, 0, sizeof(q3_vec3));
    memcpy(player->origin, (q3_vec3){x, y, STANDING_HEIGHT}, sizeof(q3_vec3));
    memcpy(entity->origin, player->origin, sizeof(q3_vec3));
    pb_game.engine(Q3_LINK_ENTITY, entity);
}
