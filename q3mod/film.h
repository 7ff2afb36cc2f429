/* Writes down what one player's client would be sent, for Python to make a demo of. */
#pragma once

/* At the game's start. It films only if `pb_film` names a seat. */
void pb_film_open(void);

/* These do nothing unless it films. */
void pb_film_begin(void);
void pb_film_frame(void);
void pb_film_command(int client, const char *text);
void pb_film_setting(int number, const char *text);
