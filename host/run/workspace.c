#include "host/run/workspace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/console/console.h"
#include "proto/transfer.h"

static const char *cache_directory(const struct agent_link *link)
{
    return link->hello->cache_directory[0] ? link->hello->cache_directory : "/tmp/gpremote-cache";
}

static uint64_t hash_of_this_directory(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    char *here = getcwd(NULL, 0);
    struct bytes path = bytes_of(here);
    uint64_t hash = hash_bytes(path.data, path.size, hash_bytes(host, strlen(host), 0));
    free(here);
    return hash;
}

char *workspace_directory(const struct agent_link *link, const char *chosen, bool has_pushes)
{
    const char *start = link->hello->start_directory;
    if (chosen && link->shell.connection && chosen[0] == '~' && (!chosen[1] || chosen[1] == '/'))
        return xasprintf("%s%s", start, chosen + 1);
    if (chosen)
        return path_join(start, chosen);
    if (has_pushes)
        return xasprintf("%s/work/%016" PRIx64, cache_directory(link), hash_of_this_directory());
    return xstrdup(start);
}

char *workspace_relative_name(const char *path)
{
    struct buffer name = {0};
    char *parts = xstrdup(path);
    bool is_inside = path[0] != '/';
    char *rest = parts;
    for (const char *part = NULL; (part = strsep(&rest, "/"));) {
        if (!part[0] || strcmp(part, ".") == 0)
            continue;
        bool goes_up = strcmp(part, "..") == 0;
        is_inside &= !goes_up;
        if (!is_inside)
            buffer_clear(&name);
        if (name.size > 0)
            buffer_append_text(&name, "/");
        if (!goes_up)
            buffer_append_text(&name, part);
    }
    free(parts);
    if (name.size == 0)
        buffer_append_text(&name, ".");
    return buffer_take_text(&name);
}

static void report_transfer(const char *verb, const char *path, const char *preposition,
                            const char *board, const struct transfer_totals *totals)
{
    if (totals->copied_files == 0)
        say("%s is unchanged %s, so it was not %s again", path,
            strcmp(preposition, "to") == 0 ? "on the board (cached)" : "here", verb);
    else if (totals->files == 1)
        say("%s %s %s %s (%s)", verb, path, preposition, board,
            format_bytes(totals->copied_bytes).text);
    else
        say("%s %s %s %s (%" PRIu64 " of %" PRIu64 " files, %s)", verb, path, preposition, board,
            totals->copied_files, totals->files, format_bytes(totals->copied_bytes).text);
}

static int push(struct agent_link *link, Gpr__Push *request, const char *path, struct error *error)
{
    struct transfer_totals totals;
    wire_queue(&link->wire, CONTROL(PUSH, push, request));
    if (transfer_send(&link->wire, path, &totals, error) == 0) {
        report_transfer("pushed", path, "to", link->shell.target_name, &totals);
        return 0;
    }
    struct error problem = *error;
    error_set_cause(error, "cannot push %s to %s: %s", path, link->shell.target_name,
                    problem.cause);
    return suggest(error, "%s", problem.fix);
}

int workspace_push(struct agent_link *link, const char *directory, const char *path,
                   struct error *error)
{
    Gpr__Push request = GPR__PUSH__INIT;
    request.directory = (char *)directory;
    request.name = workspace_relative_name(path);
    int result = push(link, &request, path, error);
    free(request.name);
    return result;
}

char *workspace_push_program(struct agent_link *link, const char *directory, const char *path,
                             struct error *error)
{
    uint64_t hash = 0;
    if (!directory && hash_file(path, 0, &hash) < 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    Gpr__Push request = GPR__PUSH__INIT;
    request.is_cached_program = !directory;
    request.directory = directory
                            ? xstrdup(directory)
                            : xasprintf("%s/programs/%016" PRIx64, cache_directory(link), hash);
    request.name = directory ? workspace_relative_name(path) : xstrdup(path_base(path));
    char *pushed =
        push(link, &request, path, error) == 0 ? path_join(request.directory, request.name) : NULL;
    free(request.name);
    free(request.directory);
    return pushed;
}

int workspace_pull(struct agent_link *link, const char *directory, const char *path,
                   struct error *error)
{
    Gpr__Pull request = GPR__PULL__INIT;
    request.path = path_join(directory, path);
    wire_queue(&link->wire, CONTROL(PULL, pull, &request));
    free(request.path);

    char *name = workspace_relative_name(path);
    struct transfer_totals totals;
    int result = transfer_receive(&link->wire, name, &totals, error);
    if (result == 0) {
        report_transfer("pulled", name, "from", link->shell.target_name, &totals);
    } else {
        struct error problem = *error;
        error_set_cause(error, "cannot pull %s from %s: %s", path, link->shell.target_name,
                        problem.cause);
        error_set_fix(error, "%s",
                      problem.fix[0] ? problem.fix
                                     : "A relative --pull path starts from the app's directory.");
    }
    free(name);
    return result;
}
