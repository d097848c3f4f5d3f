#include "host/link/ssh_host_key.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/files.h"
#include "host/console/console.h"
#include "host/console/prompt.h"

struct search {
    char *name;  /* as known_hosts spells this host */
    ssh_key key; /* the server's; NULL before connecting */
    bool is_known;
    const char *revoked_in;
    const char *different_in;
    struct buffer known_algorithms;
};

static char *known_hosts_name(const struct ssh_settings *settings)
{
    char *name = settings->host_key_alias ? xstrdup(settings->host_key_alias)
                 : strcmp(settings->port, "22") == 0
                     ? xstrdup(settings->hostname)
                     : xasprintf("[%s]:%s", settings->hostname, settings->port);
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

static bool is_servers_key(const struct search *search, ssh_key key)
{
    return search->key && ssh_key_cmp(search->key, key, SSH_KEY_CMP_PUBLIC) == 0;
}

/* `line` is "HOSTS TYPE KEY". A revoked key is refused whichever hosts the line names. */
static void check_revocation(struct search *search, const char *line, const char *path)
{
    struct ssh_knownhosts_entry *entry = NULL;
    if (ssh_known_hosts_parse_line(NULL, line, &entry) != SSH_OK)
        return;
    if (is_servers_key(search, entry->publickey))
        search->revoked_in = path;
    ssh_knownhosts_entry_free(entry);
}

static void check_known_hosts_line(struct search *search, const char *line, const char *path)
{
    static const char revoked[] = "@revoked ";
    if (strncmp(line, revoked, strlen(revoked)) == 0)
        check_revocation(search, line + strlen(revoked), path);
    struct ssh_knownhosts_entry *entry = NULL;
    if (line[0] == '@' || ssh_known_hosts_parse_line(search->name, line, &entry) != SSH_OK)
        return;
    if (is_servers_key(search, entry->publickey))
        search->is_known = true;
    else
        search->different_in = path;
    enum ssh_keytypes_e type = ssh_key_type(entry->publickey);
    const char *algorithms =
        type == SSH_KEYTYPE_RSA ? "rsa-sha2-512,rsa-sha2-256" : ssh_key_type_to_char(type);
    if (algorithms && !strstr(buffer_text(&search->known_algorithms), algorithms)) {
        buffer_append_text(&search->known_algorithms, algorithms);
        buffer_append_text(&search->known_algorithms, ",");
    }
    ssh_knownhosts_entry_free(entry);
}

static void check_revoked_keys_line(struct search *search, const char *line, const char *path)
{
    /* A binary revocation list cannot be read here, so it has to count against every key. */
    if (strncmp(line, "SSHKRL", 6) == 0)
        search->revoked_in = path;
    char *entry = xasprintf("* %s", line);
    check_revocation(search, entry, path);
    free(entry);
}

static bool scan_file(struct search *search, const char *path,
                      void (*check_line)(struct search *, const char *, const char *))
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\r\n")] = 0;
        for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = ' ';
        const char *start = line + strspn(line, " ");
        if (*start && *start != '#')
            check_line(search, start, path);
    }
    free(line);
    fclose(file);
    return true;
}

static struct search search_files(const struct ssh_settings *settings, ssh_key key)
{
    struct search search = {.name = known_hosts_name(settings), .key = key};
    const struct path_list *lists[] = {&settings->global_known_hosts, &settings->user_known_hosts};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i]->count; j++)
            scan_file(&search, lists[i]->paths[j], check_known_hosts_line);
    const char *revoked = settings->revoked_keys_file;
    if (revoked && !scan_file(&search, revoked, check_revoked_keys_line))
        search.revoked_in = revoked;
    return search;
}

static void search_free(struct search *search)
{
    buffer_free(&search->known_algorithms);
    free(search->name);
}

void host_key_prefer_known(ssh_session session, const struct ssh_settings *settings)
{
    struct search search = search_files(settings, NULL);
    buffer_append_text(&search.known_algorithms,
                       "ssh-ed25519,ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521,"
                       "rsa-sha2-512,rsa-sha2-256");
    ssh_options_set(session, SSH_OPTIONS_HOSTKEYS, buffer_text(&search.known_algorithms));
    search_free(&search);
}

static char *describe_key(ssh_key key)
{
    unsigned char *hash = NULL;
    size_t size = 0;
    char *fingerprint = ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) == 0
                            ? ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size)
                            : NULL;
    char *text = xasprintf("%s %s", ssh_key_type_to_char(ssh_key_type(key)),
                           fingerprint ? fingerprint : "(no fingerprint)");
    ssh_string_free_char(fingerprint);
    ssh_clean_pubkey_hash(&hash);
    return text;
}

static int append_key(const struct search *search, const char *path)
{
    char *encoded = NULL;
    if (ssh_pki_export_pubkey_base64(search->key, &encoded) != SSH_OK)
        return -1;
    make_parent_directories(path);
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    char last = '\n';
    off_t size = lseek(fd, 0, SEEK_END);
    bool lacks_newline = size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
    int written = fd < 0 ? -1
                         : dprintf(fd, "%s%s %s %s\n", lacks_newline ? "\n" : "", search->name,
                                   ssh_key_type_to_char(ssh_key_type(search->key)), encoded);
    fd_close(&fd);
    ssh_string_free_char(encoded);
    return written < 0 ? -1 : 0;
}

static bool user_trusts(const struct search *search, const char *description)
{
    say("%s is new to this machine. Its key is %s", search->name, description);
    char *answer = prompt_visible("Trust it and continue (yes/no)? ");
    bool trusts = answer && (strcasecmp(answer, "yes") == 0 || strcasecmp(answer, "y") == 0);
    forget_secret(answer);
    return trusts;
}

static int consider_new_key(const struct search *search, const struct ssh_settings *settings,
                            const char *description, struct error *error)
{
    bool may_ask = !settings->refuses_new_host_key && !settings->forbids_prompts && can_prompt();
    if (!settings->accepts_new_host_key && !(may_ask && user_trusts(search, description))) {
        error_set_cause(error, "the host key of %s is unknown (%s)", search->name, description);
        return suggest(error, "If that is the board's key, run again with --accept-new-host-key, "
                              "or add it to known_hosts.");
    }
    const char *path =
        settings->user_known_hosts.count ? settings->user_known_hosts.paths[0] : NULL;
    if (path && append_key(search, path) == 0)
        say("added the host key of %s (%s) to %s", search->name, description, path);
    else if (path)
        say("warning: cannot save the host key of %s in %s", search->name, path);
    return 0;
}

int host_key_verify(ssh_session session, const struct ssh_settings *settings, struct error *error)
{
    ssh_key key = NULL;
    if (ssh_get_server_publickey(session, &key) != SSH_OK)
        return fail(error, "%s gave no host key: %s", settings->alias, ssh_get_error(session));
    struct search search = search_files(settings, key);
    char *description = describe_key(key);

    int result = 0;
    if (search.revoked_in) {
        error_set_cause(error, "the host key of %s (%s) is revoked by %s", search.name, description,
                        search.revoked_in);
        result = suggest(error, "Give the board a new host key. A RevokedHostKeys file must be a "
                                "readable list of public keys.");
    } else if (!search.is_known && search.different_in) {
        error_set_cause(error, "the host key of %s has changed: it is now %s", search.name,
                        description);
        result = suggest(error,
                         "Someone may be intercepting the connection. If the board was reflashed, "
                         "run: ssh-keygen -f '%s' -R '%s'",
                         search.different_in, search.name);
    } else if (!search.is_known) {
        result = consider_new_key(&search, settings, description, error);
    }
    free(description);
    search_free(&search);
    ssh_key_free(key);
    return result;
}
