#include "host/link/upload.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

enum {
    STEP_PATIENCE_S = 300 /* a slow link may still be carrying the file */
};

static int explain(const struct shell *shell, const struct board_build *build, int status,
                   const char *complaint, struct error *error)
{
    const char *board = shell->target_name;
    if (strstr(complaint, "No space left") || strstr(complaint, "quota exceeded")) {
        error_set_cause(error, "the disk on %s is full: %s", board, complaint);
        return suggest(error, "Free %s in the home directory there.",
                       format_bytes(build->files[0].size + build->files[1].size).text);
    }
    if (status < 0 && !complaint[0]) {
        error_set_cause(error, "the upload to %s was cut short", board);
        return suggest(error, "Check the link, and try again.");
    }
    error_set_cause(error, "cannot install the agent on %s: %s", board, complaint);
    if (strstr(complaint, "Exec format") || strstr(complaint, "yntax error"))
        return suggest(error,
                       "The board calls itself %s but cannot run programs built for that "
                       "architecture.",
                       build->architecture);
    if (strstr(complaint, "Permission denied") || strstr(complaint, "Read-only") ||
        strstr(complaint, "mkdir"))
        return suggest(error, "~/.local/share there must be writable and not mounted noexec. Set "
                              "XDG_DATA_HOME on the board to use another directory.");
    return -1;
}

/* Runs `step` with the upload's directory in $u, which is removed if the step fails. */
static int run_step(struct shell *shell, const struct board_build *build, const char *upload,
                    const char *step, struct bytes input, struct error *error)
{
    char *script = xasprintf("LC_ALL=C; export LC_ALL; umask 022; u=\"" INSTALL_ROOT
                             "/%s\"; %s || { rm -rf \"$u\" 2>/dev/null; exit 1; }",
                             upload, step);
    int result = shell_start(shell, script, error);
    free(script);
    if (result < 0)
        return -1;
    /* If this fails the script has stopped reading, and will say why. */
    write_all(shell->fd, input.data, input.size);
    char *complaint = NULL;
    int status = shell_finish(shell, STEP_PATIENCE_S, &complaint);
    if (status != 0)
        result = explain(shell, build, status, complaint, error);
    free(complaint);
    return result;
}

int upload_board_files(struct shell *shell, const struct board_build *build, struct error *error)
{
    static const char *const names[BOARD_FILE_COUNT] = BOARD_FILE_NAMES;
    char *upload = xasprintf("upload-%" PRIx64 "-%d", clock_ns(CLOCK_REALTIME), getpid());
    int result = 0;
    for (size_t i = 0; result == 0 && i < BOARD_FILE_COUNT; i++) {
        char *step = xasprintf("mkdir -p \"$u\" && cat > \"$u/%s\" && chmod 755 \"$u/%s\"",
                               names[i], names[i]);
        result = run_step(shell, build, upload, step, build->files[i], error);
        free(step);
    }
    if (result == 0) {
        char *step = xasprintf("\"$u/" AGENT_FILE_NAME "\" install %016" PRIx64, build->hash);
        result = run_step(shell, build, upload, step, NO_BYTES, error);
        free(step);
    }
    free(upload);
    return result;
}
