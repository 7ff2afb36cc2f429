/* What a seat under limits sees and hears of other players and their shots, and how late. */
#pragma once

#include "dice.h"
#include "protocol.h"
#include "view.h"

enum { PB_HEARD = 1, PB_SEEN = 2 };

typedef struct {
    pb_news_t news;
    pb_missile_t missiles[PB_MISSILES];
    pb_player_t players[Q3_MAX_CLIENTS];
} pb_moment_t;

typedef struct {
    int decisions, taken, hits;
    pb_moment_t moments[PB_MAX_REACTION_MSEC / PB_DECISION_MSEC + 1];
} pb_notice_t;

/* Call once per decision, before any seat notices. */
void pb_notice_advance(void);

/* Takes in the present moment, and returns the one of a reaction time ago. */
const pb_moment_t *pb_notice(pb_notice_t *notice, int client, const pb_view_t *view,
                             const pb_limits_t *limits, pb_dice_t *dice);
