#include "lobby.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "join.h"
#include "roster.h"
#include "seats.h"

enum { Q3_FIRST_PLAYER_STRING = 544, Q3_TOURNAMENT = 1 };
enum { RETRY_MSEC = 500, REFUSED_RETRY_MSEC = 10000 };

static struct {
    char models[Q3_MAX_CLIENTS][PB_MAX_NAME];
    int next_team_time[Q3_MAX_CLIENTS], next_join_time;
    bool dismissing;
} lobby;

pb_shown_t pb_lobby_shown(int client) {
    char info[PB_INFO_BYTES], team[8];
    pb_shown_t shown;
    pb_game.engine(Q3_GET_CONFIGSTRING, (intptr_t)(Q3_FIRST_PLAYER_STRING + client), info,
                   (intptr_t)sizeof info);
    pb_info_value(info, "n", shown.name, sizeof shown.name);
    pb_info_value(info, "t", team, sizeof team);
    shown.team = atoi(team);
    if (shown.team < 0 || shown.team > Q3_TEAM_SPECTATOR) shown.team = Q3_TEAM_FREE; /* a mod's */
    return shown;
}

pb_seat_t *pb_lobby_find(const char *name) {
    for (pb_seat_t *seat = pb_seats; seat < pb_seats + pb_game.max_clients; seat++)
        if (seat->kind == PB_AGENT && strcmp(seat->name, name) == 0) return seat;
    return NULL;
}

/* While a map loads, that includes the bots that the engine has yet to bring back. */
static void read_bots_messages(void) {
    char name[PB_MAX_NAME];
    for (int client = 0; client < pb_game.max_clients; client++)
        if (pb_seats[client].kind == PB_AGENT ||
            (pb_seats[client].kind == PB_EMPTY && pb_join_userinfo(client, PB_AGENT_KEY, name)))
            pb_join_read_messages(client);
}

int pb_lobby_seed(int otherwise) {
    int seed = (int)pb_game.engine(Q3_CVAR_INTEGER, "pb_seed");
    return seed ? seed : otherwise;
}

static void enrol(int client, pb_kind_t kind) {
    pb_seat_open(&pb_seats[client], client, kind, (uint32_t)pb_lobby_seed((int)time(NULL)));
    if (kind != PB_AGENT) return;
    pb_join_userinfo(client, PB_AGENT_KEY, pb_seats[client].name);
    pb_join_userinfo(client, "model", lobby.models[client]);
}

static bool is_wanted(const pb_seat_t *seat, const pb_drive_t *drive) {
    for (const pb_wish_t *bot = drive->bots; bot < drive->bots + drive->bot_count; bot++)
        if (strcmp(bot->name, seat->name) == 0)
            return strcmp(bot->model, lobby.models[seat->client]) == 0;
    return false;
}

static bool dismiss_one(const pb_drive_t *drive) {
    for (const pb_seat_t *seat = pb_seats; seat < pb_seats + pb_game.max_clients; seat++) {
        if (seat->kind != PB_AGENT || is_wanted(seat, drive)) continue;
        lobby.dismissing = true;
        pb_game.engine(Q3_DROP_CLIENT, (intptr_t)seat->client, "left the game");
        lobby.dismissing = false;
        return true;
    }
    return false;
}

/* Anyone but a stock bot starts a team game as a spectator. A tournament has its own queue. */
static bool change_team(int client, int wanted) {
    int team = pb_lobby_shown(client).team;
    bool misplaced = team == Q3_TEAM_SPECTATOR
                         ? pb_game.engine(Q3_CVAR_INTEGER, "g_gametype") != Q3_TOURNAMENT
                         : team && wanted && team != wanted;
    if (!misplaced || pb_game.time < lobby.next_team_time[client]) return false;
    lobby.next_team_time[client] = pb_game.time + RETRY_MSEC;
    pb_join_team(client, wanted);
    return pb_lobby_shown(client).team != team;
}

static bool seat_one(const pb_wish_t *bot) {
    if (pb_game.time < lobby.next_join_time) return false;
    int client = pb_join_in_looks(bot->name, bot->model, bot->level, bot->team);
    if (client < 0) {
        lobby.next_join_time = pb_game.time + (client == PB_FULL ? RETRY_MSEC : REFUSED_RETRY_MSEC);
        return false;
    }
    enrol(client, PB_AGENT);
    pb_seats[client].sensor = bot->sensor;
    lobby.next_team_time[client] = 0;
    change_team(client, bot->team);
    return true;
}

void pb_lobby_arrange(const pb_drive_t *drive) {
    bool changed = dismiss_one(drive);
    for (const pb_wish_t *bot = drive->bots; !changed && bot < drive->bots + drive->bot_count; bot++) {
        const pb_seat_t *seat = pb_lobby_find(bot->name);
        changed = seat ? change_team(seat->client, bot->team) : seat_one(bot);
    }
}

/* The game connects these itself, without a call from the engine. */
void pb_lobby_notice_stock_bots(void) {
    for (int client = 0; client < pb_game.max_clients; client++)
        if (pb_seats[client].kind == PB_EMPTY && pb_entity(client)->server_flags & Q3_SVF_BOT)
            enrol(client, PB_STOCK);
}

intptr_t pb_lobby_connect(int client, int first_time, int is_bot) {
    /* After a map change the engine brings agents back as bots, which would get the stock AI. */
    char name[PB_MAX_NAME];
    bool is_agent = is_bot && pb_join_userinfo(client, PB_AGENT_KEY, name);
    intptr_t denial = is_agent ? pb_join_connect(client, first_time)
                               : pb_game.stock(Q3_GAME_CLIENT_CONNECT, client, first_time, is_bot);
    if (!denial) enrol(client, is_agent ? PB_AGENT : is_bot ? PB_STOCK : PB_PERSON);
    read_bots_messages();
    return denial;
}

void pb_lobby_begin(int client) {
    pb_game.stock(Q3_GAME_CLIENT_BEGIN, client, 0, 0);
    read_bots_messages();
}

void pb_lobby_disconnect(int client) {
    /* A kicked agent stays away, also until the controller has heard of that. */
    if (pb_seats[client].kind == PB_AGENT && !lobby.dismissing) {
        pb_roster_strike(pb_seats[client].name);
        lobby.next_join_time = pb_game.time + RETRY_MSEC;
    }
    pb_seat_close(&pb_seats[client]);
    pb_game.stock(Q3_GAME_CLIENT_DISCONNECT, client, 0, 0);
    /* The game leaves this flag for the slot's next owner, who may be a person. */
    pb_entity(client)->server_flags &= ~Q3_SVF_BOT;
    read_bots_messages();
}

static void flag_agents(int flag) {
    for (int client = 0; client < pb_game.max_clients; client++) {
        int32_t *flags = &pb_entity(client)->server_flags;
        if (pb_seats[client].kind == PB_AGENT) *flags = (*flags & ~Q3_SVF_BOT) | flag;
    }
}

/* Here the game keeps bot_minplayers, and would kick any client with the bot flag. */
intptr_t pb_lobby_bot_frame(int time) {
    if (pb_game.engine(Q3_CVAR_INTEGER, "bot_minplayers") > 0) flag_agents(0);
    intptr_t result = pb_game.stock(Q3_BOTAI_START_FRAME, time, 0, 0);
    flag_agents(Q3_SVF_BOT);
    return result;
}
