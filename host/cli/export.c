#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/files.h"
#include "base/new_file.h"
#include "host/capture/format.h"
#include "host/capture/health.h"
#include "host/cli/verb.h"
#include "host/console/console.h"
#include "host/export/perfetto.h"

/* Closes `fd`. */
static int write_trace(struct timeline *timeline, int fd, const char *name, struct error *error)
{
    FILE *out = fd < 0 ? NULL : fdopen(fd, "wb");
    if (!out) {
        fd_close(&fd);
        return fail_errno(error, "cannot write %s", name);
    }
    int result = export_perfetto(timeline, out, error);
    bool has_failed = fflush(out) != 0 || ferror(out);
    if ((fclose(out) != 0 || has_failed) && result == 0)
        return fail_errno(error, "cannot write %s", name);
    return result;
}

static bool is_capture(const char *path)
{
    char magic[sizeof CAPTURE_MAGIC] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool matches =
        fd >= 0 && read(fd, magic, sizeof magic - 1) > 0 && strcmp(magic, CAPTURE_MAGIC) == 0;
    fd_close(&fd);
    return matches;
}

static int write_new_file(struct timeline *timeline, const char *path, struct error *error)
{
    if (is_capture(path)) {
        error_set_cause(error, "%s is a capture, which an export never replaces", path);
        return suggest(error, "Give -o another name, such as trace.pftrace.");
    }
    char *real_path = realpath(path, NULL);
    struct new_file file;
    int result = new_file_open(&file, real_path ? real_path : path, 0666, error);
    if (result == 0)
        result = write_trace(timeline, dup(file.fd), path, error);
    if (result == 0)
        result = new_file_publish(&file, error);
    new_file_close(&file);
    free(real_path);
    return result;
}

static int write_output(struct timeline *timeline, const char *path, struct error *error)
{
    struct stat status;
    if (strcmp(path, "-") == 0)
        return write_trace(timeline, dup(STDOUT_FILENO), "the standard output", error);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_trace(timeline, open(path, O_WRONLY | O_CLOEXEC), path, error);
    return write_new_file(timeline, path, error);
}

static char *name_beside(const char *capture_path)
{
    const char *dot = strrchr(capture_path, '.');
    bool has_extension = dot && strcmp(dot, CAPTURE_EXTENSION) == 0;
    return xasprintf("%.*s.pftrace",
                     (int)(has_extension ? (size_t)(dot - capture_path) : strlen(capture_path)),
                     capture_path);
}

static int export(const char *path, const char *chosen_output, struct error *error)
{
    char *output = chosen_output ? xstrdup(chosen_output) : name_beside(path);
    struct timeline timeline;
    int result = timeline_open(&timeline, path, error);
    if (result == 0)
        result = write_output(&timeline, output, error);
    if (result == 0) {
        struct losses losses = capture_losses(&timeline.capture);
        if (losses.counted || losses.has_uncounted)
            say("warning: events may be missing from this capture; `gpremote report` says why");
        if (strcmp(output, "-") != 0)
            say("wrote %s; open it at https://ui.perfetto.dev", output);
    }
    timeline_close(&timeline);
    free(output);
    return result;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *output = NULL;
    int option = 0;
    while ((option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1) {
        if (option == 'o')
            output = optarg;
        else if (option != 'f')
            return other_option(&export_verb, option, argv);
        else if (strcmp(optarg, "perfetto") != 0)
            return usage_error(&export_verb, "--format takes perfetto, not '%s'", optarg);
    }
    if (argc - optind > 1)
        return usage_error(&export_verb, "export takes one FILE");
    if (output && (!output[0] || (strcmp(output, "-") == 0 && isatty(STDOUT_FILENO))))
        return usage_error(&export_verb, "-o needs a file name; a trace is not for a terminal");

    struct error error;
    char *path = chosen_capture(argc, argv, &error);
    int result = path ? export(path, output, &error) : -1;
    free(path);
    return exit_status_of(result, &error);
}

const struct verb export_verb = {
    .name = "export",
    .purpose = "convert a capture for another tool",
    .help = "Usage: gpremote export [OPTIONS] [FILE]\n"
            "\n"
            "Converts a capture: by default, the newest in this directory.\n"
            "\n"
            "  --format perfetto  a native Perfetto trace, with arrows from launches to GPU work\n"
            "  -o, --output OUT   by default FILE with .pftrace; - is the standard output\n"
            "\n"
            "Example:\n"
            "  gpremote export run.gpr --format perfetto -o run.pftrace\n",
    .run = run,
};
