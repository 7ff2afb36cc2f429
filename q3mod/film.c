#include "film.h"

#include <stdio.h>
#include <string.h>

#include "game.h"

/* A record is its kind, a number, its size and its bytes. */
enum { SETTING, COMMAND, FRAME };
enum { SETTINGS = 1024, LONGEST_SETTING = 8192, LONGEST_COMMAND = 1000, MOST_ENTITIES = 255 };

static FILE *film;
static int viewer;
static bool rolling;

static void note(int kind, int number, const void *bytes, size_t size) {
    int32_t head[] = {kind, number, (int32_t)size};
    if (!fwrite(head, sizeof head, 1, film) || !fwrite(bytes, size, 1, film) || fflush(film))
        pb_fail("cannot write the film: is the temporary folder full?");
}

void pb_film_open(void) {
    char path[PATH_MAX];
    if ((viewer = pb_cvar("pb_film", "-1").integer) < 0) return;
    pb_path_beside_module("film", path);
    if (!(film = fopen(path, "wb"))) pb_fail("cannot open the film");
}

void pb_film_begin(void) {
    char text[LONGEST_SETTING];
    for (int number = 0; film && number < SETTINGS; number++) {
        pb_game.engine(Q3_GET_CONFIGSTRING, (intptr_t)number, text, (intptr_t)sizeof text);
        if (text[0]) note(SETTING, number, text, strlen(text));
    }
    rolling = film != NULL;
}

void pb_film_command(int client, const char *text) {
    if (rolling && *text && (client < 0 || client == viewer))
        note(COMMAND, 0, text, strnlen(text, LONGEST_COMMAND));
}

void pb_film_setting(int number, const char *text) {
    char command[LONGEST_SETTING];
    if (!rolling) return;
    pb_game.engine(Q3_GET_CONFIGSTRING, (intptr_t)number, command, (intptr_t)sizeof command);
    if (strcmp(command, text ? text : "") == 0) return;
    snprintf(command, sizeof command, "cs %d \"%s\"", number, text ? text : "");
    pb_film_command(viewer, command);
}

static bool is_sent(int number) {
    const q3_entity_t *entity = pb_entity(number);
    int flags = entity->server_flags;
    if (!entity->linked || number == viewer || flags & Q3_SVF_NO_CLIENT) return false;
    if (flags & (entity->single_client == viewer ? Q3_SVF_ALL_BUT_ONE : Q3_SVF_ONLY_ONE))
        return false;
    /* A crowded map's items would fill a frame, so leave out those that cannot be seen. */
    return entity->type != Q3_TYPE_ITEM ||
           pb_game.engine(Q3_IN_PVS, pb_player(viewer)->origin, entity->origin);
}

void pb_film_frame(void) {
    static struct {
        q3_player_t player;
        int32_t entities[MOST_ENTITIES][Q3_SENT_ENTITY_WORDS];
    } frame;
    size_t count = 0;
    if (!rolling) return;
    frame.player = *pb_player(viewer);
    for (int number = 0; number < pb_game.entity_count && count < MOST_ENTITIES; number++) {
        if (!is_sent(number)) continue;
        memcpy(frame.entities[count], pb_entity(number), sizeof frame.entities[0]);
        frame.entities[count++][0] = number;
    }
    note(FRAME, pb_game.time, &frame, sizeof frame.player + count * sizeof frame.entities[0]);
}
