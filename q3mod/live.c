/* The live driver. A frame message leaves after every 100 ms of play, and its answer is looked for
 * before each frame. Nothing here blocks: an agent without an answer stands still. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "areas.h"
#include "damage.h"
#include "driver.h"
#include "items.h"
#include "link.h"
#include "observe.h"
#include "request.h"
#include "roster.h"
#include "seats.h"
#include "world.h"

enum { MESSAGES_PER_FRAME = 16, FILL_TICKS = 10, PATIENCE_TICKS = 10, RECONNECT_TICKS = 30 };
/* While a map loads, the engine runs this much of the game before it brings its clients back. */
enum { LOADING_MSEC = 400 };

static struct {
    pb_link_t link;
    pb_drive_t drive; /* the last valid answer */
    int tick, next_decision_time;
    int asked[Q3_MAX_CLIENTS], asked_count; /* the agents in the last frame message, in order */
    int frames_waited, silent_ticks;
    bool answered, surveyed;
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
    bool current = drive->tick == live.tick && !live.answered &&
                   drive->command_count == (size_t)live.asked_count;
    /* Frames that a running controller skips count as late too. */
    int ticks = drive->tick - live.drive.tick;
    if (ticks < 1 || !controller_is_up()) ticks = 1;
    live.decisions += (long)drive->command_count * ticks;
    if (current && live.frames_waited == 0) live.decisions_on_time += live.asked_count;
    live.drive = *drive;
    live.silent_ticks = 0;
    live.answered |= current;
    for (int i = 0; current && i < live.asked_count; i++)
        pb_seat_command(&pb_seats[live.asked[i]], &drive->commands[i]);
    for (size_t i = 0; i < drive->leave_count; i++) pb_roster_remove(drive->leave[i]);
    for (size_t i = 0; i < drive->join_count; i++) pb_roster_add(drive->join[i]);
}

static void read_answers(void) {
    pb_message_t *message;
    for (int i = 0; i < MESSAGES_PER_FRAME && (message = pb_link_receive(&live.link, 0)); i++) {
        pb_drive_t drive;
        if (pb_message_is(message, "drive")) pb_request_drive(message, &drive);
        else message->bad_key = "type";
        if (message->bad_key) pb_print("dropped a message with a bad \"%s\"", message->bad_key);
        else obey(&drive);
    }
    live.frames_waited++;
}

/* Packs the group of one kind of player. Returns their number, and their clients in `clients`. */
static int pack_group(msgpack_packer *packer, pb_kind_t kind, pb_sensor_t sensor, int *clients) {
    static uint8_t cells[Q3_MAX_CLIENTS * PB_MAX_GRID_SIZE * PB_MAX_GRID_SIZE];
    static float worlds[Q3_MAX_CLIENTS * PB_MAX_WORLD_FLOATS];
    pb_state_t states[Q3_MAX_CLIENTS];
    size_t count = 0, grid = pb_cells(&sensor), world = pb_world_floats(&sensor);
    for (int client = 0; client < pb_game.max_clients; client++) {
        if (pb_seats[client].kind != kind) continue;
        if (kind == PB_PERSON && !live.drive.watch_people) continue;
        pb_seats[client].sensor = sensor;
        pb_observe(&pb_seats[client], &states[count], cells + count * grid, worlds + count * world);
        clients[count++] = client;
    }
    msgpack_pack_map(packer, 5);
    pb_pack_number(packer, "size", sensor.size);
    pb_pack_text(packer, "names");
    msgpack_pack_array(packer, count);
    for (size_t i = 0; i < count; i++) pb_pack_text(packer, pb_seats[clients[i]].name);
    pb_pack_text(packer, "states");
    pb_pack_bytes(packer, states, count * sizeof *states);
    pb_pack_text(packer, "grids");
    pb_pack_bytes(packer, cells, count * grid);
    pb_pack_text(packer, "worlds");
    pb_pack_bytes(packer, worlds, count * world * sizeof *worlds);
    return (int)count;
}

static void survey_map(void) {
    if (live.surveyed || !live.drive.sensor.limited) return;
    live.surveyed = true;
    pb_world_survey();
    if (!pb_areas_exist())
        pb_print("this map has no .aas that fits it, or bot_enable is 0: bots will fight, but "
                 "cannot find their way. Make the .aas with bspc, or choose another map");
}

static void ask(void) {
    int people[Q3_MAX_CLIENTS];
    for (int i = 0; !live.answered && i < live.asked_count; i++)
        pb_seat_command(&pb_seats[live.asked[i]], &(pb_command_t){0});
    if (++live.tick % FILL_TICKS == 1) pb_roster_fill();
    /* ZeroMQ gives up for good on a peer that broke its protocol. */
    if (++live.silent_ticks % RECONNECT_TICKS == 0) pb_link_reconnect(&live.link);

    survey_map();
    pb_world_advance();
    msgpack_packer *packer = pb_link_compose(&live.link, "frame", 7);
    pb_pack_number(packer, "protocol", PB_PROTOCOL);
    pb_pack_number(packer, "server", pb_cvar("pb_server_id", "0").integer);
    pb_pack_number(packer, "tick", live.tick);
    pb_pack_number(packer, "players", pb_game.max_clients);
    pb_pack_number(packer, "items", pb_items_rows());
    pb_pack_text(packer, "agents");
    live.asked_count = pack_group(packer, PB_AGENT, live.drive.sensor, live.asked);
    pb_pack_text(packer, "people");
    pack_group(packer, PB_PERSON, live.drive.people_sensor, people);
    pb_link_send(&live.link);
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
    pb_seats_steer();
    double spent = now_msec() - start;

    pb_seats_run_frame();

    start = now_msec();
    if (pb_game.time >= live.next_decision_time) {
        live.next_decision_time += PB_DECISION_MSEC;
        ask();
    }
    live.slowest_msec = fmax(live.slowest_msec, spent + now_msec() - start);
}

static void print_status(void) {
    for (int client = 0; client < pb_game.max_clients; client++) {
        const pb_score_t *score = &pb_scores[client];
        if (pb_seats[client].kind == PB_AGENT)
            pb_print("%s dealt %d, took %d, %d frags, %d deaths", pb_seats[client].name,
                     score->dealt, score->taken, score->frags, score->deaths);
    }
    pb_print("controller %s at %s", controller_is_up() ? "up" : "not answering",
             live.link.endpoint);
    pb_print("on this map: %ld of %ld decisions on time, at most %.1f ms added to a frame, "
             "at most %.0f ms between frames",
             live.decisions_on_time, live.decisions, live.slowest_msec, live.longest_gap_msec);
}

static bool console_command(void) {
    char command[16], name[2 * PB_MAX_NAME];
    pb_game.engine(Q3_ARGV, (intptr_t)0, command, (intptr_t)sizeof command);
    pb_game.engine(Q3_ARGV, (intptr_t)1, name, (intptr_t)sizeof name);
    bool add = strcasecmp(command, "pb_add") == 0;
    if (strcasecmp(command, "pb_status") == 0) print_status();
    else if (!add && strcasecmp(command, "pb_remove") != 0) return false;
    else if (!pb_name_is_safe(name)) pb_print("give a name of 1 to 31 letters, digits, _ and -");
    else if (add) pb_roster_add(name);
    else pb_roster_remove(name);
    return true;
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
    pb_link_open(&live.link);
    pb_print("module ready, looking for its controller at %s", live.link.endpoint);
}

intptr_t pb_live_main(int command, int arg0, int arg1, int arg2) {
    switch (command) {
    case Q3_GAME_INIT: start_up(); break;
    case Q3_GAME_SHUTDOWN:
        if (live.tick) print_status();
        for (int client = 0; client < pb_game.max_clients; client++)
            pb_seat_close(&pb_seats[client]);
        pb_world_forget();
        pb_link_close(&live.link);
        break;
    case Q3_GAME_RUN_FRAME: run_frame(); return 0;
    case Q3_GAME_CLIENT_CONNECT: return pb_roster_connect(arg0, arg1, arg2);
    case Q3_GAME_CLIENT_BEGIN: pb_roster_begin(arg0); return 0;
    case Q3_GAME_CLIENT_DISCONNECT: pb_roster_disconnect(arg0); return 0;
    case Q3_GAME_CONSOLE_COMMAND:
        if (console_command()) return true;
        break;
    }
    return pb_game.stock(command, arg0, arg1, arg2);
}
