#include "host/console/prompt.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/text.h"

static volatile sig_atomic_t was_interrupted;

static int open_terminal(void)
{
    return isatty(STDERR_FILENO) ? open("/dev/tty", O_RDWR | O_CLOEXEC) : -1;
}

bool can_prompt(void)
{
    int terminal = open_terminal();
    bool can = terminal >= 0;
    fd_close(&terminal);
    return can;
}

static void note_interruption(int number)
{
    was_interrupted = number;
}

static char *read_answer(int terminal, const char *question)
{
    char *safe = text_for_terminal(bytes_of(question));
    dprintf(terminal, "%s", safe);
    free(safe);

    char line[1024];
    ssize_t count = read(terminal, line, sizeof line - 1);
    line[count > 0 ? count : 0] = 0;
    char *answer = count > 0 ? xstrndup(line, strcspn(line, "\r\n")) : NULL;
    explicit_bzero(line, sizeof line);
    return answer;
}

char *prompt_visible(const char *question)
{
    int terminal = open_terminal();
    char *answer = terminal >= 0 ? read_answer(terminal, question) : NULL;
    fd_close(&terminal);
    return answer;
}

char *prompt_hidden(const char *question)
{
    int terminal = open_terminal();
    struct termios saved;
    if (terminal < 0 || tcgetattr(terminal, &saved) < 0) {
        fd_close(&terminal);
        return NULL;
    }
    /* Ctrl-C is put off until the terminal echoes again. */
    struct sigaction saved_action;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interruption}, &saved_action);
    struct termios silent = saved;
    silent.c_lflag &= ~(tcflag_t)ECHO;
    tcsetattr(terminal, TCSANOW, &silent);
    char *answer = read_answer(terminal, question);
    tcsetattr(terminal, TCSANOW, &saved);
    dprintf(terminal, "\n");
    fd_close(&terminal);
    sigaction(SIGINT, &saved_action, NULL);
    if (was_interrupted)
        raise(SIGINT);
    return answer;
}

void forget_secret(char *secret)
{
    if (secret)
        explicit_bzero(secret, strlen(secret));
    free(secret);
}
