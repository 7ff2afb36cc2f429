#include "join.h"

#include <stdio.h>
#include <string.h>

#define AGENT_KEY "\\pb_agent\\"

int pb_join_as_agent(const char *name) {
    int client = (int)pb_game.engine(Q3_BOT_ALLOCATE_CLIENT);
    if (client < 0) return -1;
    char userinfo[256];
    /* "localhost" passes a server's password. OpenArena wants 32 hex digits of its own. */
    snprintf(userinfo, sizeof userinfo,
             "\\ip\\localhost\\cl_guid\\%016X%016X\\model\\sarge\\headmodel\\sarge\\name\\%s"
             AGENT_KEY "%s", (unsigned)client, (unsigned)pb_game.time, name, name);
    pb_game.engine(Q3_SET_USERINFO, (intptr_t)client, userinfo);
    /* Connected as a person, it gets no bot AI. Flagged as a bot after that, it is sent no
     * packets. */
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

bool pb_join_agent_name(int client, char name[PB_MAX_NAME]) {
    char userinfo[1024];
    pb_game.engine(Q3_GET_USERINFO, (intptr_t)client, userinfo, (intptr_t)sizeof userinfo);
    const char *entry = strstr(userinfo, AGENT_KEY);
    return entry && sscanf(entry, AGENT_KEY "%31[^\\]", name) == 1;
}

void pb_join_team(int client, int team) {
    static const char *const COMMANDS[] = {"team auto", "team red", "team blue"};
    pb_game.engine(Q3_BOTLIB_CLIENT_COMMAND, (intptr_t)client, COMMANDS[team]);
}

void pb_join_read_messages(int client) {
    char message[64];
    while (pb_game.engine(Q3_BOTLIB_GET_CONSOLE_MESSAGE, (intptr_t)client, message,
                          (intptr_t)sizeof message)) {
    }
}
