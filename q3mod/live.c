/* The live driver. A frame message leaves after every 100 ms of play, and its answer is looked for
 * before each frame. Nothing here blocks: an agent without an answer stands still. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "crowd.h"
#include "damage.h"
#include "driver.h"
#include "frame.h"
#include "lobby.h"
#include "roster.h"
#include "rules.h"
#include "seats.h"
#include "world.h"

enum { Q3_OPEN_FILE = 10, Q3_CLOSE_FILE = 13 };
enum { MESSAGES_PER_FRAME = 16, PATIENCE_TICKS = 10, RECONNECT_TICKS = 30, LEAVE_TICKS = 600 };
/* While a map loads, the engine runs this much of the game before it brings its clients back. */
enum { LOADING_MSEC = 400 };

static struct {
    pb_link_t link;
    pb_drive_t drive; /* the last valid answer */
    int tick, next_decision_time;
    int frames_waited, silent_ticks;
    bool answered;
    long decisions, decisions_on_time;
    double slowest_msec; /* the most that this module has added to a frame */
    double last_frame_at, longest_gap_msec;
} live;

static double now_msec(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool controller_is_up(void) { return live.drive.tick && live.silent_ticks < PATIENCE_TICKS; }

static void obey(const pb_drive_t *drive) {
    bool current = drive->tick == live.tick && !live.answered;
    /* Frames that a running controller skips count as late too. */
    int ticks = drive->tick - live.drive.tick;
    if (ticks < 1 || !controller_is_up()) ticks = 1;
    for (const pb_wish_t *bot = drive->bots; bot < drive->bots + drive->bot_count; bot++) {
        pb_seat_t *seat = pb_lobby_find(bot->name);
        if (!seat) continue;
        seat->sensor = bot->sensor;
        if (current) pb_seat_command(seat, bot->commanded ? &bot->command : &(pb_command_t){0});
        live.decisions += bot->commanded * ticks;
        live.decisions_on_time += bot->commanded && current && live.frames_waited == 0;
    }
    for (int i = 0; i < drive->note_count; i++) pb_print("%s", drive->notes[i]);
    pb_roster_adopt(drive);
    live.drive = *drive;
    live.silent_ticks = 0;
    live.answered |= current;
}

static void read_answers(void) {
    pb_message_t *message;
    for (int i = 0; i < MESSAGES_PER_FRAME && (message = pb_link_receive(&live.link, 0)); i++) {
        pb_drive_t drive;
        if (pb_message_is(message, "drive")) pb_drive_read(message, &drive);
        else message->bad_key = "type";
        if (message->bad_key) pb_print("dropped a message with a bad \"%s\"", message->bad_key);
        else obey(&drive);
    }
    live.frames_waited++;
}

static void ask(void) {
    for (pb_seat_t *seat = pb_seats; !live.answered && seat < pb_seats + pb_game.max_clients; seat++)
        if (seat->kind == PB_AGENT) pb_seat_command(seat, &(pb_command_t){0});
    /* ZeroMQ gives up for good on a peer that broke its protocol. */
    if (++live.silent_ticks % RECONNECT_TICKS == 0) pb_link_reconnect(&live.link);
    if (live.silent_ticks == LEAVE_TICKS) {
        pb_print("no controller for a minute at %s: bots leave until one is back", live.link.endpoint);
        live.drive.bot_count = 0;
    }
    pb_frame_send(&live.link, ++live.tick, &live.drive);
    live.answered = false;
    live.frames_waited = 0;
}

static void run_frame(void) {
    double start = now_msec();
    /* Loading a map and its bots' characters is the engine's time, not a stall. */
    if (live.tick > PATIENCE_TICKS)
        live.longest_gap_msec = fmax(live.longest_gap_msec, start - live.last_frame_at);
    live.last_frame_at = start;
    pb_exit_if_orphaned();
    read_answers();
    pb_lobby_notice_stock_bots();
    if (controller_is_up() || live.silent_ticks >= LEAVE_TICKS) pb_lobby_arrange(&live.drive);
    pb_seats_steer();
    double spent = now_msec() - start;

    pb_seats_run_frame();
    pb_crowd_release_entities();

    start = now_msec();
    if (pb_game.time >= live.next_decision_time) {
        live.next_decision_time += PB_DECISION_MSEC;
        ask();
    }
    live.slowest_msec = fmax(live.slowest_msec, spent + now_msec() - start);
}

static void print_status(void) {
    static const char *const TEAMS[] = {"playing", "red", "blue", "spectating"};
    const pb_roster_t *roster = pb_roster();
    int sizes[Q3_TEAM_SPECTATOR + 1] = {0};
    for (int client = 0; client < pb_game.max_clients; client++) {
        if (pb_seats[client].kind == PB_EMPTY) continue;
        const pb_score_t *score = &pb_scores[client];
        const float *place = pb_player(client)->origin;
        int team = pb_lobby_shown(client).team;
        sizes[team]++;
        if (pb_seats[client].kind == PB_AGENT)
            pb_print("%s dealt %d, took %d, %d frags, %d deaths; %s at %.0f %.0f %.0f",
                     pb_seats[client].name, score->dealt, score->taken, score->frags, score->deaths,
                     TEAMS[team], place[0], place[1], place[2]);
    }
    pb_print("everyone: %d playing, %d red, %d blue, %d spectating", sizes[Q3_TEAM_FREE],
             sizes[Q3_TEAM_RED], sizes[Q3_TEAM_BLUE], sizes[Q3_TEAM_SPECTATOR]);
    for (const pb_listed_t *bot = roster->bots; bot < roster->bots + roster->count; bot++)
        if (!pb_lobby_find(bot->name)) pb_print("%s is listed, but not in the game", bot->name);
    pb_print("controller %s at %s", controller_is_up() ? "up" : "not answering",
             live.link.endpoint);
    pb_print("on this map: %ld of %ld decisions on time, at most %.1f ms added to a frame, "
             "at most %.0f ms between frames",
             live.decisions_on_time, live.decisions, live.slowest_msec, live.longest_gap_msec);
}

static bool console_command(void) {
    char command[16];
    pb_game.engine(Q3_ARGV, (intptr_t)0, command, (intptr_t)sizeof command);
    if (strcasecmp(command, "pb_status") == 0) print_status();
    else if (strcasecmp(command, "pb_add") == 0) pb_roster_add_command();
    else if (strcasecmp(command, "pb_remove") == 0) pb_roster_remove_command();
    else return false;
    return true;
}

/* Clients are told to have a pack of the base game only if the server has opened a file in it.
 * The room's holds this one for that. */
static void offer_map_pack(void) {
    char map[64], path[96];
    int file = 0;
    pb_game.engine(Q3_CVAR_STRING, "mapname", map, (intptr_t)sizeof map);
    snprintf(path, sizeof path, "maps/%s.offer", map);
    pb_game.engine(Q3_OPEN_FILE, path, &file, (intptr_t)0);
    if (file) pb_game.engine(Q3_CLOSE_FILE, (intptr_t)file);
}

static void start_up(void) {
    int weapon = pb_cvar("pb_weapon", "0").integer;
    pb_rules.weapon = weapon >= Q3_WEAPON_GAUNTLET && weapon <= Q3_WEAPON_BFG ? weapon : 0;
    pb_rules.sparring = pb_cvar("pb_sparring", "0").integer != 0;
    live.next_decision_time = pb_game.time + LOADING_MSEC;
    /* A setting keeps its first default, so this tells a new map from a new server. */
    char id[16];
    snprintf(id, sizeof id, "%d", (int)((time(NULL) ^ getpid() << 12) & INT_MAX));
    pb_cvar("pb_server_id", id);
    snprintf(id, sizeof id, "%d", pb_cvar("pb_round", "0").integer + 1);
    pb_game.engine(Q3_CVAR_SET, "pb_round", id);
    offer_map_pack();
    pb_link_open(&live.link);
    pb_print("module ready, looking for its controller at %s", live.link.endpoint);
}

intptr_t pb_live_main(int command, int arg0, int arg1, int arg2) {
    switch (command) {
    case Q3_GAME_INIT:
        start_up();
        arg1 = pb_lobby_seed(arg1);
        break;
    case Q3_GAME_SHUTDOWN:
        if (live.tick) print_status();
        for (int client = 0; client < pb_game.max_clients; client++)
            pb_seat_close(&pb_seats[client]);
        pb_world_forget();
        pb_link_close(&live.link);
        break;
    case Q3_GAME_RUN_FRAME: run_frame(); return 0;
    case Q3_BOTAI_START_FRAME: return pb_lobby_bot_frame(arg0);
    case Q3_GAME_CLIENT_CONNECT: return pb_lobby_connect(arg0, arg1, arg2);
    case Q3_GAME_CLIENT_BEGIN: pb_lobby_begin(arg0); return 0;
    case Q3_GAME_CLIENT_DISCONNECT: pb_lobby_disconnect(arg0); return 0;
    case Q3_GAME_CONSOLE_COMMAND:
        if (console_command()) return true;
        break;
    }
    return pb_game.stock(command, arg0, arg1, arg2);
}
