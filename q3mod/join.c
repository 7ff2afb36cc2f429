#include "join.h"

#include <stdio.h>
#include <string.h>

static const char *const TEAMS[] = {"auto", "red", "blue"};

int pb_join_in_looks(const char *name, const char *model, int level, int team) {
    int client = (int)pb_game.engine(Q3_BOT_ALLOCATE_CLIENT);
    if (client < 0) return PB_FULL;
    char userinfo[PB_INFO_BYTES];
    /* "localhost" passes a server's password. OpenArena wants 32 hex digits of its own. */
    snprintf(userinfo, sizeof userinfo,
             "\\ip\\localhost\\cl_guid\\%1$016X%2$016X\\name\\%3$s\\" PB_AGENT_KEY "\\%3$s"
             "\\model\\%4$s\\headmodel\\%4$s\\team_model\\%4$s\\team_headmodel\\%4$s"
             "\\skill\\%5$d\\team\\%6$s",
             (unsigned)client, (unsigned)pb_game.time, name, model, level, TEAMS[team]);
    pb_game.engine(Q3_SET_USERINFO, (intptr_t)client, userinfo);
    const char *denial = (const char *)pb_join_connect(client, true);
    if (denial) {
        pb_print("the game refused %s: %s", name, denial);
        pb_game.engine(Q3_BOT_FREE_CLIENT, (intptr_t)client);
        return PB_REFUSED;
    }
    pb_game.stock(Q3_GAME_CLIENT_BEGIN, client, 0, 0);
    return client;
}

/* Connected as a person, it gets no bot AI. With the bot flag it is sent no packets, has no vote,
 * and keeps a name that another player has too. */
intptr_t pb_join_connect(int client, int first_time) {
    pb_entity(client)->server_flags |= Q3_SVF_BOT;
    return pb_game.stock(Q3_GAME_CLIENT_CONNECT, client, first_time, false);
}

void pb_join_team(int client, int team) {
    /* OpenArena puts a flagged client on its userinfo's team, whatever the command says. That
     * key comes last. */
    char userinfo[PB_INFO_BYTES], command[16];
    pb_game.engine(Q3_GET_USERINFO, (intptr_t)client, userinfo, (intptr_t)sizeof userinfo - 8);
    strcpy(strrchr(userinfo, '\\') + 1, TEAMS[team]);
    pb_game.engine(Q3_SET_USERINFO, (intptr_t)client, userinfo);
    sprintf(command, "team %s", TEAMS[team]);
    pb_game.engine(Q3_BOTLIB_CLIENT_COMMAND, (intptr_t)client, command);
}

bool pb_info_value(const char *info, const char *key, char *value, size_t size) {
    *value = 0;
    for (info += *info == '\\'; *info; info += *info == '\\') {
        size_t key_length = strcspn(info, "\\");
        const char *found = info + key_length + (info[key_length] != 0);
        size_t length = strcspn(found, "\\");
        if (key_length == strlen(key) && memcmp(info, key, key_length) == 0)
            return snprintf(value, size, "%.*s", (int)length, found) >= 0;
        info = found + length;
    }
    return false;
}

bool pb_join_userinfo(int client, const char *key, char value[PB_MAX_NAME]) {
    char userinfo[PB_INFO_BYTES];
    pb_game.engine(Q3_GET_USERINFO, (intptr_t)client, userinfo, (intptr_t)sizeof userinfo);
    return pb_info_value(userinfo, key, value, PB_MAX_NAME);
}

void pb_join_read_messages(int client) {
    char message[64];
    while (pb_game.engine(Q3_BOTLIB_GET_CONSOLE_MESSAGE, (intptr_t)client, message,
                          (intptr_t)sizeof message)) {
    }
}
