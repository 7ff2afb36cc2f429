#include "board.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void wake_all(_Atomic uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static bool sleep_while(_Atomic uint32_t *word, uint32_t value, const struct timespec *timeout) {
    return syscall(SYS_futex, word, FUTEX_WAIT, value, timeout, NULL, 0) == 0 || errno != ETIMEDOUT;
}

pb_board_t *pb_board_create(void) {
    int flags = MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE;
    void *board = mmap(NULL, sizeof(pb_board_t), PROT_READ | PROT_WRITE, flags, -1, 0);
    if (board == MAP_FAILED) pb_fail("out of memory");
    return board;
}

void pb_board_release(pb_board_t *board, int matches) {
    board->running = (uint32_t)matches;
    board->turn++;
    wake_all(&board->turn);
}

bool pb_board_collect(pb_board_t *board, int timeout_msec) {
    struct timespec timeout = {timeout_msec / 1000, timeout_msec % 1000 * 1000000L};
    for (uint32_t running; (running = board->running);)
        if (!sleep_while(&board->running, running, &timeout)) return false;
    return true;
}

void pb_board_report(pb_board_t *board) {
    uint32_t turn = board->turn;
    if (--board->running == 0) wake_all(&board->running);
    while (board->turn == turn) sleep_while(&board->turn, turn, NULL);
}
