#include "host/link/ssh_settings.h"

#include <libssh/libssh.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit_status.h"
#include "host/link/subprocess.h"

enum {
    DEFAULT_TIMEOUT_S = 10,
};

static void add_path(struct path_list *list, const char *path)
{
    if (strcmp(path, "none") != 0)
        *ARRAY_PUSH(list->paths, list->count) = xstrdup(path);
}

/* ssh prints these unquoted, so only a space before the start of a path separates two. */
static void add_paths(struct path_list *list, char *paths)
{
    for (char *space = strchr(paths, ' '); space; space = strchr(space + 1, ' ')) {
        if (space[1] && strchr("/~%", space[1])) {
            *space = 0;
            add_path(list, paths);
            paths = space + 1;
        }
    }
    add_path(list, paths);
}

static bool is_yes(const char *value)
{
    return strcmp(value, "yes") == 0 || strcmp(value, "true") == 0;
}

static void apply(struct ssh_settings *settings, const char *key, char *value)
{
    const struct {
        const char *key;
        char **field;
    } strings[] = {
        {"hostname", &settings->hostname},
        {"user", &settings->user},
        {"port", &settings->port},
        {"hostkeyalias", &settings->host_key_alias},
        {"proxyjump", &settings->proxy_jump},
        {"proxycommand", &settings->proxy_command},
        {"identityagent", &settings->identity_agent},
        {"revokedhostkeys", &settings->revoked_keys_file},
    };
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (strcmp(key, strings[i].key) == 0 && !*strings[i].field)
            *strings[i].field = xstrdup(value);

    if (strcmp(key, "identityfile") == 0) {
        add_path(&settings->identity_files, value);
    } else if (strcmp(key, "userknownhostsfile") == 0) {
        add_paths(&settings->user_known_hosts, value);
    } else if (strcmp(key, "globalknownhostsfile") == 0) {
        add_paths(&settings->global_known_hosts, value);
    } else if (strcmp(key, "connecttimeout") == 0) {
        settings->connect_timeout_s = strtol(value, NULL, 10);
    } else if (strcmp(key, "stricthostkeychecking") == 0) {
        settings->refuses_new_host_key = is_yes(value);
        settings->accepts_new_host_key = !is_yes(value) && strcmp(value, "ask") != 0;
    } else if (strcmp(key, "identitiesonly") == 0) {
        settings->uses_only_identity_files = is_yes(value);
    } else if (strcmp(key, "pubkeyauthentication") == 0) {
        settings->forbids_keys |= strcmp(value, "no") == 0 || strcmp(value, "false") == 0;
    } else if (strcmp(key, "preferredauthentications") == 0) {
        settings->forbids_keys |= !strstr(value, "publickey");
    } else if (strcmp(key, "batchmode") == 0) {
        settings->forbids_prompts = is_yes(value);
    }
}

static void add_option(char **arguments, size_t *count, char *option, const char *value)
{
    if (value && value[0]) {
        arguments[(*count)++] = option;
        arguments[(*count)++] = (char *)value;
    }
}

/* Returns 1 if there is no ssh to ask. */
static int ask_openssh(struct ssh_settings *settings, const char *config, struct address *address,
                       struct error *error)
{
    char *arguments[12] = {"ssh", "-GT"};
    size_t count = 2;
    add_option(arguments, &count, "-F", config);
    add_option(arguments, &count, "-l", address->user);
    add_option(arguments, &count, "-p", address->port);
    add_option(arguments, &count, "--", address->host);
    struct buffer output = {0};
    struct buffer errors = {0};
    int status = subprocess_capture(arguments, &output, &errors);

    char *rest = buffer_text(&output);
    for (char *line = NULL; status == 0 && (line = strsep(&rest, "\n"));) {
        const char *key = strsep(&line, " ");
        if (line)
            apply(settings, key, line);
    }
    int result = status == EXIT_NOT_FOUND;
    if (status != 0 && status != EXIT_NOT_FOUND) {
        const char *complaint = buffer_text(&errors);
        error_set_cause(error, "cannot read the SSH config: %.*s", (int)strcspn(complaint, "\r\n"),
                        complaint);
        result = suggest(error, "Correct it until `ssh -G %s` succeeds.", address->host);
    }
    buffer_free(&errors);
    buffer_free(&output);
    return result;
}

static void apply_libssh_option(struct ssh_settings *settings, ssh_session session,
                                enum ssh_options_e option, const char *key, char *otherwise)
{
    char *value = NULL;
    if (ssh_options_get(session, option, &value) == SSH_OK)
        apply(settings, key, value);
    else if (otherwise)
        apply(settings, key, otherwise);
    ssh_string_free_char(value);
}

static int ask_libssh(struct ssh_settings *settings, const char *config, struct address *address,
                      struct error *error)
{
    if (address->user[0])
        apply(settings, "user", address->user);
    if (address->port[0])
        apply(settings, "port", address->port);
    ssh_session session = ssh_new();
    if (!session || ssh_options_set(session, SSH_OPTIONS_HOST, address->host) < 0 ||
        ssh_options_parse_config(session, config) < 0) {
        error_set_cause(error, "cannot read the SSH config: %s",
                        session ? ssh_get_error(session) : "out of memory");
        ssh_free(session);
        return -1;
    }
    unsigned port = 0;
    ssh_options_get_port(session, &port);
    char *port_text = xasprintf("%u", port);
    apply(settings, "port", port_text);
    free(port_text);

    const struct passwd *account = getpwuid(getuid());
    apply_libssh_option(settings, session, SSH_OPTIONS_HOST, "hostname", NULL);
    apply_libssh_option(settings, session, SSH_OPTIONS_USER, "user",
                        account ? account->pw_name : NULL);
    apply_libssh_option(settings, session, SSH_OPTIONS_PROXYCOMMAND, "proxycommand", NULL);
    apply_libssh_option(settings, session, SSH_OPTIONS_KNOWNHOSTS, "userknownhostsfile",
                        (char[]){"~/.ssh/known_hosts"});
    apply_libssh_option(settings, session, SSH_OPTIONS_GLOBAL_KNOWNHOSTS, "globalknownhostsfile",
                        (char[]){"/etc/ssh/ssh_known_hosts"});
    /* libssh shows only one identity. With none configured that is a default, written with %d. */
    char *identity = NULL;
    if (ssh_options_get(session, SSH_OPTIONS_IDENTITY, &identity) == SSH_OK &&
        strncmp(identity, "%d/id_", 6) != 0)
        add_path(&settings->identity_files, identity);
    ssh_string_free_char(identity);
    add_path(&settings->identity_files, "~/.ssh/id_ed25519");
    add_path(&settings->identity_files, "~/.ssh/id_ecdsa");
    add_path(&settings->identity_files, "~/.ssh/id_rsa");
    ssh_free(session);
    return 0;
}

static const char *token_value(const struct ssh_settings *settings, char token)
{
    const struct passwd *account = getpwuid(getuid());
    switch (token) {
    case '%':
        return "%";
    case 'd':
        return account ? account->pw_dir : getenv("HOME");
    case 'h':
        return settings->hostname;
    case 'k':
        return settings->host_key_alias ? settings->host_key_alias : settings->alias;
    case 'n':
        return settings->alias;
    case 'p':
        return settings->port;
    case 'r':
        return settings->user;
    case 'u':
        return account ? account->pw_name : NULL;
    default:
        return NULL;
    }
}

static void expand(const struct ssh_settings *settings, char **text)
{
    if (!*text)
        return;
    struct buffer expanded = {0};
    for (const char *next = *text; *next; next++) {
        bool is_home = next == *text && strncmp(next, "~/", 2) == 0;
        const char *value = is_home        ? token_value(settings, 'd')
                            : *next == '%' ? token_value(settings, next[1])
                                           : NULL;
        buffer_append(&expanded, value ? value : next, value ? strlen(value) : 1);
        next += value && !is_home;
    }
    free(*text);
    *text = buffer_take_text(&expanded);
}

static void expand_all(struct ssh_settings *settings)
{
    struct path_list *lists[] = {&settings->identity_files, &settings->user_known_hosts,
                                 &settings->global_known_hosts};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            expand(settings, &lists[i]->paths[j]);
    expand(settings, &settings->proxy_command);
    expand(settings, &settings->identity_agent);
    expand(settings, &settings->revoked_keys_file);
}

int ssh_settings_load(struct ssh_settings *settings, const struct target *target,
                      struct error *error)
{
    *settings = (struct ssh_settings){0};
    struct address address;
    if (address_parse(target->name, &address, error) < 0)
        return -1;
    const char *config = target->ssh_config;
    if (config && strcmp(config, "none") != 0 && access(config, R_OK) < 0) {
        error_set_errno(error, "cannot read the SSH config %s", config);
        return suggest(error, "Name another with -F.");
    }
    settings->alias = xstrdup(address.host);
    int result = ask_openssh(settings, config, &address, error);
    if (result > 0)
        result = ask_libssh(settings, config, &address, error);
    if (result < 0)
        return -1;
    if (!settings->hostname || !settings->port || !settings->user) {
        error_set_cause(error, "cannot tell which user to log in as on %s", address.host);
        return suggest(error, "Give the target as user@host.");
    }
    expand_all(settings);
    settings->accepts_new_host_key |= target->accepts_new_host_key;
    if (settings->connect_timeout_s <= 0)
        settings->connect_timeout_s = DEFAULT_TIMEOUT_S;
    return 0;
}

void ssh_settings_free(struct ssh_settings *settings)
{
    char *strings[] = {
        settings->alias,         settings->hostname,       settings->user,
        settings->port,          settings->host_key_alias, settings->proxy_jump,
        settings->proxy_command, settings->identity_agent, settings->revoked_keys_file};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    strings_free(settings->identity_files.paths, settings->identity_files.count);
    strings_free(settings->user_known_hosts.paths, settings->user_known_hosts.count);
    strings_free(settings->global_known_hosts.paths, settings->global_known_hosts.count);
}
