/* Feeds mutations of valid messages to every request reader, and checks what they accept.
 * Usage: fuzz ROUNDS SAMPLE... */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "request.h"

static long accepted;

static void check_sensor(pb_sensor_t sensor) {
    assert(sensor.size >= 0 && sensor.size <= PB_MAX_GRID_SIZE && sensor.width >= 1);
}

static void read_request(pb_message_t *message) {
    static pb_setup_t setup;
    static pb_start_t start;
    static pb_drive_t drive;
    static pb_command_t commands[2][PB_SIDES];
    if (pb_message_is(message, "setup")) pb_request_setup(message, &setup);
    else if (pb_message_is(message, "start")) pb_request_start(message, &start);
    else if (pb_message_is(message, "act")) pb_request_act(message, 2, commands);
    else pb_request_drive(message, &drive);
    if (message->bad_key) return;
    accepted++;
    if (pb_message_is(message, "setup")) {
        for (int side = 0; side < PB_SIDES; side++)
            assert(!setup.sides[side].bot[0] || pb_name_is_safe(setup.sides[side].bot));
    } else if (pb_message_is(message, "start")) {
        assert(start.matches >= 1 && start.matches <= PB_MAX_MATCHES);
        for (int side = 0; side < PB_SIDES; side++) check_sensor(start.sensors[side]);
    } else if (pb_message_is(message, "drive")) {
        check_sensor(drive.sensor);
        for (size_t i = 0; i < drive.join_count; i++) assert(pb_name_is_safe(drive.join[i]));
    }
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
