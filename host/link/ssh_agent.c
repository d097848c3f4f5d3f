#include "host/link/ssh_agent.h"

#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/files.h"

/* An agent's message is a length, a type and a body. The list of keys is a count, then pairs. */
enum {
    LENGTH_BYTES = 4,
    LIST_OF_KEYS = 12,
    LIST_HEADER_BYTES = LENGTH_BYTES + 1 + 4,
    MAX_MESSAGE_BYTES = 256 << 10,
    POLL_PERIOD_MS = 100,
};

struct relay {
    const struct ssh_settings *settings;
    int libssh_fd;
    int agent_fd;
};

static uint32_t number_at(const uint8_t *bytes)
{
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return ntohl(number);
}

static void put_number(uint8_t *bytes, size_t number)
{
    memcpy(bytes, &(uint32_t){htonl((uint32_t)number)}, LENGTH_BYTES);
}

static bool read_message(int fd, struct buffer *message)
{
    buffer_clear(message);
    for (size_t wanted = LENGTH_BYTES; message->size < wanted;) {
        if (buffer_read(message, fd, wanted - message->size) <= 0)
            return false;
        if (message->size == LENGTH_BYTES)
            wanted += number_at(message->data);
        if (wanted > MAX_MESSAGE_BYTES)
            return false;
    }
    return true;
}

/* Steps over one string that has its length before it. */
static bool take_string(const struct buffer *message, size_t *offset, struct bytes *string)
{
    size_t left = message->size - *offset;
    if (left < LENGTH_BYTES || number_at(message->data + *offset) > left - LENGTH_BYTES)
        return false;
    *string =
        (struct bytes){message->data + *offset + LENGTH_BYTES, number_at(message->data + *offset)};
    *offset += LENGTH_BYTES + string->size;
    return true;
}

static bool file_holds(const char *identity, const char *suffix, const char *encoded_key)
{
    char *path = xasprintf("%s%s", identity, suffix);
    FILE *file = fopen(path, "re");
    char line[8192];
    bool holds = file && fgets(line, sizeof line, file) && strstr(line, encoded_key);
    if (file)
        fclose(file);
    free(path);
    return holds;
}

/* An IdentityFile may be the private key, or only its public half. */
static bool is_configured(const struct ssh_settings *settings, struct bytes key)
{
    size_t capacity = key.size * 2 + 8;
    char *encoded = xcalloc(capacity, 1);
    bool found = false;
    bool is_encoded = b64_ntop(key.data, key.size, encoded, capacity) > 0;
    for (size_t i = 0; is_encoded && !found && i < settings->identity_files.count; i++) {
        const char *path = settings->identity_files.paths[i];
        found = file_holds(path, ".pub", encoded) || file_holds(path, "-cert.pub", encoded) ||
                file_holds(path, "", encoded);
    }
    free(encoded);
    return found;
}

/* Appends the keys that are, or are not, configured, and returns how many there were. */
static size_t copy_keys(const struct ssh_settings *settings, const struct buffer *list,
                        bool configured, struct buffer *chosen)
{
    size_t count = 0;
    struct bytes key;
    struct bytes comment;
    for (size_t start = LIST_HEADER_BYTES, end = start;
         take_string(list, &end, &key) && take_string(list, &end, &comment); start = end) {
        if (is_configured(settings, key) == configured) {
            buffer_append(chosen, list->data + start, end - start);
            count++;
        }
    }
    return count;
}

static void choose_keys(const struct ssh_settings *settings, struct buffer *list)
{
    struct buffer chosen = {0};
    buffer_append(&chosen, list->data, LIST_HEADER_BYTES);
    size_t count = copy_keys(settings, list, true, &chosen);
    if (!settings->uses_only_identity_files)
        count += copy_keys(settings, list, false, &chosen);
    put_number(chosen.data, chosen.size - LENGTH_BYTES);
    put_number(chosen.data + LENGTH_BYTES + 1, count);
    buffer_free(list);
    *list = chosen;
}

static void *relay_messages(void *context)
{
    const struct relay *relay = context;
    struct buffer message = {0};
    while (read_message(relay->libssh_fd, &message) &&
           write_all(relay->agent_fd, message.data, message.size) == 0 &&
           read_message(relay->agent_fd, &message)) {
        if (message.size >= LIST_HEADER_BYTES && message.data[LENGTH_BYTES] == LIST_OF_KEYS)
            choose_keys(relay->settings, &message);
        if (write_all(relay->libssh_fd, message.data, message.size) < 0)
            break;
    }
    shutdown(relay->libssh_fd, SHUT_RDWR);
    buffer_free(&message);
    return NULL;
}

static int connect_to_agent(const char *chosen)
{
    const char *path = !chosen || strcmp(chosen, "SSH_AUTH_SOCK") == 0 ? getenv("SSH_AUTH_SOCK")
                       : chosen[0] == '$'                              ? getenv(chosen + 1)
                                                                       : chosen;
    if (!path || strcmp(path, "none") == 0)
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        fd_close(&fd);
    return fd;
}

/* When blocking, libssh would wait out its timeout on a server that has hung up. */
static bool offer_keys(ssh_session session)
{
    ssh_set_blocking(session, false);
    int result = 0;
    while ((result = ssh_userauth_agent(session, NULL)) == SSH_AUTH_AGAIN &&
           ssh_is_connected(session))
        poll(&(struct pollfd){.fd = ssh_get_fd(session), .events = POLLIN}, 1, POLL_PERIOD_MS);
    ssh_set_blocking(session, true);
    return result == SSH_AUTH_SUCCESS;
}

bool ssh_agent_login(ssh_session session, const struct ssh_settings *settings)
{
    struct relay relay = {settings, -1, connect_to_agent(settings->identity_agent)};
    int ends[2];
    pthread_t thread;
    bool logged_in = false;
    if (relay.agent_fd >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        relay.libssh_fd = ends[1];
        /* The session closes its end. */
        if (ssh_set_agent_socket(session, ends[0]) == SSH_OK &&
            pthread_create(&thread, NULL, relay_messages, &relay) == 0) {
            logged_in = offer_keys(session);
            shutdown(relay.libssh_fd, SHUT_RDWR);
            pthread_join(thread, NULL);
        }
    }
    fd_close(&relay.libssh_fd);
    fd_close(&relay.agent_fd);
    return logged_in;
}
