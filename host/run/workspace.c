#include "host/run/workspace.h"

#include <inttypes.h>
#include <stdio.h>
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

/* `how` is "pushed" or "pulled", and `where` is "to" or "from". */
static void report_copy(const struct agent_link *link, const char *how, const char *path,
                        const char *where, const struct transfer *transfer)
{
    char share[64] = "";
    if (transfer->files > 1)
        snprintf(share, sizeof share, "%" PRIu64 " of %" PRIu64 " files, ", transfer->copied_files,
                 transfer->files);
    say("%s %s %s %s (%s%s)", how, path, where, link->shell.target_name, share,
        format_bytes(transfer->copied_bytes).text);
}

static void report_pull(const struct agent_link *link, const char *name,
                        const struct transfer *transfer)
{
    if (transfer->copied_files)
        report_copy(link, "pulled", name, "from", transfer);
    else if (!transfer->kept_files)
        say("%s is the same here, so nothing was pulled", name);
    if (transfer->stale_files)
        say("warning: %s: %" PRIu64 " of the files pulled are from before this run", name,
            transfer->stale_files);
    if (transfer->kept_files)
        say("warning: %s: %" PRIu64 " of the files changed here during the run, and were kept; the "
            "board's are still there",
            name, transfer->kept_files);
}

static int push(struct agent_link *link, Gpr__Push *request, const char *path, struct error *error)
{
    struct transfer transfer = {0};
    wire_queue(&link->wire, CONTROL(PUSH, push, request));
    if (transfer_send(&link->wire, path, &transfer, error) == 0) {
        if (transfer.copied_files)
            report_copy(link, "pushed", path, "to", &transfer);
        else
            say("%s is already on %s (cached), so nothing was sent", path, link->shell.target_name);
        return 0;
    }
    error_prefix(error, "cannot push %s to %s: ", path, link->shell.target_name);
    return -1;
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
                   uint64_t run_start_ns, struct error *error)
{
    Gpr__Pull request = GPR__PULL__INIT;
    request.path = path_join(directory, path);
    wire_queue(&link->wire, CONTROL(PULL, pull, &request));
    free(request.path);

    char *name = workspace_relative_name(path);
    struct transfer transfer = {.run_start_ns = run_start_ns};
    int result = transfer_receive(&link->wire, name, &transfer, error);
    if (result == 0) {
        report_pull(link, name, &transfer);
    } else {
        error_prefix(error, "cannot pull %s from %s: ", path, link->shell.target_name);
        if (!error->fix[0])
            error_set_fix(error, "A relative --pull path starts from the app's directory.");
    }
    free(name);
    return result;
}
