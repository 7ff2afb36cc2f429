/* A driver decides who plays and when the controller is asked. The proxy runs exactly one. */
#pragma once

#include "abi.h"

/* Handles one call from the engine, and forwards it to pb_game.stock when it sees fit. */
typedef q3_main_fn pb_driver_fn;

/* Training: many matches at full speed, each waiting for the controller. */
intptr_t pb_batch_main(int command, int arg0, int arg1, int arg2);

/* A real-time server with people on it, which never waits. */
intptr_t pb_live_main(int command, int arg0, int arg1, int arg2);
