#include "host/link/agent_link.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "host/link/upload.h"
#include "proto/message.h"

enum {
    EXIT_PATIENCE_S = 2
};

/* One round trip when the agent is current: name the architecture, then become its agent. */
static char *serve_script(void)
{
    struct buffer script = {0};
    buffer_append_text(&script, "gpr_m=$(uname -m); echo \"$gpr_m\"; case $gpr_m in ");
    for (size_t i = 0; i < BOARD_BUILD_COUNT; i++) {
        char *branch = xasprintf("%s) gpr_h=%016" PRIx64 ";; ", board_builds()[i].architecture,
                                 board_builds()[i].hash);
        buffer_append_text(&script, branch);
        free(branch);
    }
    buffer_append_text(&script, "*) exit;; esac; "
                                "exec \"" INSTALL_ROOT "/$gpr_h/" AGENT_FILE_NAME "\" serve");
    return buffer_take_text(&script);
}

static int choose_build(struct agent_link *link, struct error *error)
{
    const char *board = link->shell.target_name;
    ssize_t length = shell_await(&link->shell, "\n");
    if (length <= 0) {
        error_set_cause(error, "%s did not say what its architecture is", board);
        return suggest(error, "Check that `uname -m` works there.");
    }
    const char *name = buffer_text(&link->shell.output);
    for (size_t i = 0; i < BOARD_BUILD_COUNT; i++) {
        const struct board_build *build = &board_builds()[i];
        if (strlen(build->architecture) == (size_t)length &&
            strncmp(build->architecture, name, (size_t)length) == 0)
            link->build = build;
    }
    if (!link->build) {
        error_set_cause(error, "%s has the wrong architecture: %.*s", board, (int)length, name);
        return suggest(error, "gpremote needs a board that runs 64-bit Linux: aarch64 or x86_64.");
    }
    if (link->build->files[0].size == 0) {
        error_set_cause(error,
                        "this gpremote was built without an agent for %s, the architecture "
                        "of %s",
                        link->build->architecture, board);
        return suggest(error, "Run scripts/install-dependencies, and build it again.");
    }
    return 0;
}

static Gpr__Hello *copy_of(const Gpr__Hello *hello)
{
    struct buffer packed = {0};
    message_append(&packed, &hello->base);
    Gpr__Hello *copy = gpr__hello__unpack(NULL, packed.size, packed.data);
    buffer_free(&packed);
    return copy;
}

/* Succeeds without a hello if no agent answers, or if its files are not ours. */
static int greet(struct agent_link *link, struct error *error)
{
    char *script = serve_script();
    int result = shell_start(&link->shell, script, error);
    free(script);
    if (result < 0 || choose_build(link, error) < 0)
        return -1;
    ssize_t offset = shell_await(&link->shell, WIRE_GREETING);
    if (offset < 0)
        return 0;

    struct buffer *early = &link->shell.output;
    buffer_consume(early, (size_t)offset + strlen(WIRE_GREETING));
    wire_init(&link->wire, link->shell.fd, link->shell.fd);
    buffer_append(&link->wire.in, early->data, early->size);
    const Gpr__Control *message = wire_expect(&link->wire, GPR__CONTROL__BODY_HELLO, error);
    if (message && message->hello->board && message->hello->files_hash == link->build->hash)
        link->hello = copy_of(message->hello);
    else
        wire_free(&link->wire);
    return 0;
}

int agent_link_open(struct agent_link *link, const struct target *target, struct error *error)
{
    *link = (struct agent_link){0};
    if (shell_open(&link->shell, target, error) < 0 || greet(link, error) < 0)
        return -1;
    if (link->hello)
        return 0;

    shell_finish(&link->shell, EXIT_PATIENCE_S, NULL);
    if (upload_board_files(&link->shell, link->build, error) < 0 || greet(link, error) < 0)
        return -1;
    link->has_uploaded = true;
    if (link->hello)
        return 0;
    char *complaint = NULL;
    shell_finish(&link->shell, EXIT_PATIENCE_S, &complaint);
    error_set_cause(error, "the agent was installed on %s but does not answer%s%s", target->name,
                    complaint[0] ? ": " : "", complaint);
    free(complaint);
    return suggest(error, "Check that nothing in the login shell's start-up files prints in the "
                          "background, and that /proc is mounted there.");
}

int agent_link_explain(struct agent_link *link, struct error *error)
{
    if (!link->wire.is_broken)
        return -1;
    char *complaint = NULL;
    int status = shell_finish(&link->shell, EXIT_PATIENCE_S, &complaint);
    if (status > 0)
        error_set_cause(error, "the agent on %s stopped with status %d%s%s",
                        link->shell.target_name, status, complaint[0] ? ": " : "", complaint);
    else
        error_prefix(error, "%s: ", link->shell.target_name);
    free(complaint);
    return suggest(error, "Check the board and the link to it, then run again.");
}

void agent_link_close(struct agent_link *link)
{
    wire_free(&link->wire);
    if (link->shell.target_name)
        shell_close(&link->shell);
    if (link->hello)
        gpr__hello__free_unpacked(link->hello, NULL);
    *link = (struct agent_link){0};
}
