/* Feeds mutations of valid messages to every request reader, and checks what they accept.
 * Usage: fuzz ROUNDS SAMPLE... */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "drive.h"
#include "request.h"

enum { SEATS = 2, ROWS = 2 * SEATS };

static long accepted;

static void check_limits(pb_limits_t limits) {
    assert(limits.reaction >= 0 && limits.reaction <= PB_MAX_REACTION_MSEC && limits.view >= 0);
}

static void check_sensor(pb_sensor_t sensor) {
    assert(sensor.size >= 0 && sensor.size <= PB_MAX_GRID_SIZE && sensor.width >= 1);
    if (sensor.limited) check_limits(sensor.limits);
}

static void read_request(pb_message_t *message) {
    static pb_setup_t setup;
    static pb_start_t start;
    static pb_drive_t drive;
    static pb_command_t commands[ROWS];
    static pb_limits_t limits[ROWS];
    if (pb_message_is(message, "setup")) {
        pb_request_setup(message, &setup);
        for (int i = 0; !message->bad_key && i < setup.seats; i++)
            assert(!setup.entrants[i].bot[0] || pb_name_is_safe(setup.entrants[i].bot));
    } else if (pb_message_is(message, "start")) {
        pb_request_start(message, SEATS, &start);
        assert(message->bad_key || (start.matches >= 1 && start.matches <= PB_MAX_MATCHES));
        for (int i = 0; !message->bad_key && i < SEATS; i++) check_sensor(start.sensors[i]);
    } else if (pb_message_is(message, "act")) {
        pb_request_act(message, ROWS, commands);
        if (pb_message_limits(message, message->root, limits, ROWS))
            for (int i = 0; i < ROWS; i++) check_limits(limits[i]);
    } else {
        pb_drive_read(message, &drive);
        for (int i = 0; !message->bad_key && i < drive.bot_count; i++) {
            check_sensor(drive.bots[i].sensor);
            assert(!strpbrk(drive.bots[i].name, "\\\";\n") && pb_is_word(drive.bots[i].model));
        }
    }
    accepted += !message->bad_key;
}

static size_t mutate(char *bytes, size_t size) {
    size_t at = (size_t)rand() % size;
    switch (rand() % 8) {
    case 0: return at + 1;
    case 1: memmove(bytes + at + 1, bytes + at, size - at); return size + 1;
    case 2: bytes[at] = (char)(0xc0 + rand() % 32); return size; /* msgpack's type bytes */
    case 3: bytes[at] = (char)rand(); return size;
    default: bytes[at] ^= (char)(1 << rand() % 8); return size;
    }
}

int main(int count, char **arguments) {
    for (int sample = 2; sample < count; sample++) {
        char original[2048], changed[sizeof original + 8];
        FILE *file = fopen(arguments[sample], "rb");
        size_t length = fread(original, 1, sizeof original, file);
        fclose(file);
        for (int round = 0; round < atoi(arguments[1]); round++) {
            size_t size = length;
            memcpy(changed, original, size);
            for (int changes = round % 4; changes >= 0; changes--) size = mutate(changed, size);
            char *exact = memcpy(malloc(size), changed, size); /* so that an overrun shows */
            pb_message_t message;
            if (pb_message_parse(&message, exact, size)) read_request(&message);
            pb_message_free(&message);
            free(exact);
        }
    }
    printf("%ld\n", accepted);
}
