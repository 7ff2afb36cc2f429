#include "roster.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "join.h"
#include "message.h"
#include "seats.h"

enum { LIST_BYTES = Q3_MAX_CLIENTS * PB_MAX_NAME };

static void read_list(char list[LIST_BYTES]) {
    pb_game.engine(Q3_CVAR_STRING, "pb_bots", list, (intptr_t)LIST_BYTES);
}

static void rewrite_list(const char *name, bool listed) {
    char old[LIST_BYTES], list[LIST_BYTES + PB_MAX_NAME + 1], *rest;
    int length = 0;
    read_list(old);
    for (char *word = strtok_r(old, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (strcasecmp(word, name) != 0) length += sprintf(list + length, "%s ", word);
    sprintf(list + length, "%s", listed ? name : "");
    pb_game.engine(Q3_CVAR_SET, "pb_bots", list);
}

static int find_agent(const char *name) {
    for (int client = 0; client < pb_game.max_clients; client++)
        if (pb_seats[client].kind == PB_AGENT && strcasecmp(pb_seats[client].name, name) == 0)
            return client;
    return -1;
}

static void enrol(int client, pb_kind_t kind, const char *name) {
    pb_seat_open(&pb_seats[client], client, kind, (uint32_t)time(NULL));
    snprintf(pb_seats[client].name, PB_MAX_NAME, "%s", name);
}

/* In team games, anyone but a stock bot starts as a spectator. */
static void join_a_team(int client) {
    if (pb_team(client) == Q3_TEAM_SPECTATOR &&
        pb_game.engine(Q3_CVAR_INTEGER, "g_gametype") >= Q3_FIRST_TEAM_GAMETYPE)
        pb_join_team(client, Q3_TEAM_FREE);
}

static bool seat_agent(const char *name) {
    if (find_agent(name) >= 0) return true;
    int client = pb_join_as_agent(name);
    if (client < 0) return false;
    enrol(client, PB_AGENT, name);
    join_a_team(client);
    for (int other = 0; other < pb_game.max_clients; other++)
        if (pb_seats[other].kind == PB_AGENT) pb_join_read_messages(other);
    return true;
}

void pb_roster_add(const char *name) {
    if (seat_agent(name)) rewrite_list(name, true);
    else pb_print("cannot add %s; if the server is full, raise sv_maxclients", name);
}

void pb_roster_remove(const char *name) {
    int client = find_agent(name);
    if (client >= 0) pb_game.engine(Q3_DROP_CLIENT, (intptr_t)client, "was removed");
    rewrite_list(name, false);
}

void pb_roster_fill(void) {
    char list[LIST_BYTES], *rest;
    read_list(list);
    for (char *word = strtok_r(list, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (pb_name_is_safe(word)) seat_agent(word);
}

intptr_t pb_roster_connect(int client, int first_time, int is_bot) {
    /* After a map change the engine brings agents back as bots, which would get the stock AI. */
    char name[PB_MAX_NAME] = "";
    bool is_agent = is_bot && pb_join_agent_name(client, name);
    intptr_t denial =
        pb_game.stock(Q3_GAME_CLIENT_CONNECT, client, first_time, is_bot && !is_agent);
    if (!denial) enrol(client, is_agent ? PB_AGENT : is_bot ? PB_STOCK : PB_PERSON, name);
    return denial;
}

void pb_roster_begin(int client) {
    pb_game.stock(Q3_GAME_CLIENT_BEGIN, client, 0, 0);
    if (pb_seats[client].kind != PB_AGENT) return;
    pb_entity(client)->server_flags |= Q3_SVF_BOT;
    join_a_team(client);
}

void pb_roster_disconnect(int client) {
    /* A kicked agent stays away. */
    if (pb_seats[client].kind == PB_AGENT) rewrite_list(pb_seats[client].name, false);
    pb_seat_close(&pb_seats[client]);
    pb_game.stock(Q3_GAME_CLIENT_DISCONNECT, client, 0, 0);
    /* The game leaves this flag for the slot's next owner, who may be a person. */
    pb_entity(client)->server_flags &= ~Q3_SVF_BOT;
}
