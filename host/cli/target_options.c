#include "host/cli/target_options.h"

#include "host/console/console.h"

bool take_target_option(struct target *target, int option)
{
    if (option == 'F')
        target->ssh_config = optarg;
    if (option == OPTION_ACCEPT_NEW_HOST_KEY)
        target->accepts_new_host_key = true;
    return option == 'F' || option == OPTION_ACCEPT_NEW_HOST_KEY;
}

int board_open(struct board *board, const struct target *chosen, struct error *error)
{
    *board = (struct board){.target = *chosen};
    if (known_targets_load(&board->known, error) < 0)
        return -1;
    known_targets_complete(&board->known, &board->target);
    if (agent_link_open(&board->link, &board->target, error) < 0)
        return -1;
    if (board->link.has_uploaded)
        say("installed the agent on %s in %s", board->target.name,
            board->link.hello->install_directory);
    return 0;
}

void board_close(struct board *board)
{
    agent_link_close(&board->link);
    known_targets_free(&board->known);
}
