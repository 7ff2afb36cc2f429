#include "frame.h"

#include "areas.h"
#include "damage.h"
#include "items.h"
#include "lobby.h"
#include "observe.h"
#include "roster.h"
#include "seats.h"
#include "world.h"

enum { Q3_PM_INTERMISSION = 5 };

static void pack_text(msgpack_packer *packer, const char *key, const char *text) {
    pb_pack_text(packer, key);
    pb_pack_text(packer, text);
}

/* Reading a setting, unlike registering it, leaves a value that waits for the next map alone. */
static void pack_setting(msgpack_packer *packer, const char *key, const char *setting) {
    pb_pack_number(packer, key, (int)pb_game.engine(Q3_CVAR_INTEGER, setting));
}

/* As bytes, since the game's text has no encoding. */
static void pack_game_text(msgpack_packer *packer, const char *key, const char *text) {
    pb_pack_text(packer, key);
    pb_pack_bytes(packer, text, strlen(text));
}

static void pack_text_setting(msgpack_packer *packer, const char *key, const char *setting) {
    char text[64];
    pb_game.engine(Q3_CVAR_STRING, setting, text, (intptr_t)sizeof text);
    pack_game_text(packer, key, text);
}

static void pack_roster(msgpack_packer *packer) {
    const pb_roster_t *roster = pb_roster();
    pb_pack_text(packer, "roster");
    msgpack_pack_array(packer, (size_t)roster->count);
    for (const pb_listed_t *bot = roster->bots; bot < roster->bots + roster->count; bot++) {
        msgpack_pack_map(packer, 5);
        pack_text(packer, "name", bot->name);
        pack_text(packer, "model", bot->model);
        pack_text(packer, "agent", bot->agent);
        pb_pack_number(packer, "team", bot->team);
        pb_pack_number(packer, "level", bot->level);
    }
}

static void pack_senses(msgpack_packer *packer, pb_seat_t *seat) {
    static uint8_t cells[PB_MAX_GRID_SIZE * PB_MAX_GRID_SIZE];
    static float world[PB_MAX_WORLD_FLOATS];
    pb_state_t state;
    pb_observe(seat, &state, cells, world);
    pb_pack_text(packer, "state");
    pb_pack_bytes(packer, &state, sizeof state);
    pb_pack_text(packer, "grid");
    pb_pack_bytes(packer, cells, pb_cells(&seat->sensor));
    pb_pack_text(packer, "world");
    pb_pack_bytes(packer, world, pb_world_floats(&seat->sensor) * sizeof *world);
}

static void pack_player(msgpack_packer *packer, pb_seat_t *seat, bool observed) {
    static const char *const KINDS[] = {[PB_STOCK] = "stock", "agent", "person"};
    const pb_score_t *own = &pb_scores[seat->client];
    pb_shown_t shown = pb_lobby_shown(seat->client);
    const q3_player_t *player = pb_player(seat->client);
    bool itself = player->client == seat->client; /* not a spectator's copy of another */
    int totals[] = {own->dealt, own->taken, own->frags, own->deaths, own->suicides,
                    itself * player->persistant[Q3_PERS_SCORE],
                    itself * player->persistant[Q3_PERS_CAPTURES]};
    msgpack_pack_map(packer, observed ? 10 : 7);
    pb_pack_number(packer, "client", seat->client);
    pack_game_text(packer, "name", seat->kind == PB_AGENT ? seat->name : shown.name);
    pack_text(packer, "kind", KINDS[seat->kind]);
    pb_pack_number(packer, "team", shown.team);
    pb_pack_number(packer, "since", seat->open_time);
    pb_pack_number(packer, "entered", player->persistant[Q3_PERS_SPAWN_COUNT] > 0);
    pb_pack_text(packer, "totals");
    pb_pack_bytes(packer, totals, sizeof totals);
    if (observed) pack_senses(packer, seat);
}

void pb_frame_send(pb_link_t *link, int tick, const pb_drive_t *drive) {
    size_t players = 0;
    bool intermission = false;
    for (pb_seat_t *seat = pb_seats; seat < pb_seats + pb_game.max_clients; seat++) {
        if (seat->kind == PB_EMPTY) continue;
        players++;
        intermission |= pb_player(seat->client)->pm_type == Q3_PM_INTERMISSION;
        if (seat->kind == PB_PERSON) seat->sensor = drive->people_sensor;
        if (seat->sensor.limited) pb_world_survey();
    }
    pb_world_advance();

    msgpack_packer *packer = pb_link_compose(link, "frame", 14);
    pb_pack_number(packer, "protocol", PB_PROTOCOL);
    pack_setting(packer, "server", "pb_server_id");
    pack_setting(packer, "round", "pb_round");
    pb_pack_number(packer, "tick", tick);
    pack_text_setting(packer, "map", "mapname");
    pack_text_setting(packer, "base_game", "com_basegame");
    pack_setting(packer, "game_type", "g_gametype");
    pack_setting(packer, "private_slots", "sv_privateClients");
    pb_pack_number(packer, "slots", pb_game.max_clients);
    pb_pack_number(packer, "items", pb_items_rows());
    pb_pack_number(packer, "navigation", pb_areas_exist());
    pb_pack_number(packer, "intermission", intermission);
    pack_roster(packer);
    pb_pack_text(packer, "players");
    msgpack_pack_array(packer, players);
    for (pb_seat_t *seat = pb_seats; seat < pb_seats + pb_game.max_clients; seat++)
        if (seat->kind != PB_EMPTY)
            pack_player(packer, seat,
                        seat->kind == PB_AGENT || (seat->kind == PB_PERSON && drive->watch_people));
    pb_link_send(link);
}
