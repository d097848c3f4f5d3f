#include "host/link/ssh_login.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/console/console.h"
#include "host/console/prompt.h"
#include "host/link/ssh_agent.h"
#include "host/link/subprocess.h"

enum {
    TYPED_ATTEMPTS = 3,
    MAX_INTERACTIVE_ROUNDS = 8,
};

struct login {
    ssh_session session;
    const struct ssh_settings *settings;
    const char *password;
    bool tried_password;
    const char *locked_key; /* one that the server might accept, but that we could not open */
};

/* As with ssh, SSH_ASKPASS_REQUIRE says when a program answers in place of the terminal. */
static char *askpass_program(void)
{
    const char *when = getenv("SSH_ASKPASS_REQUIRE");
    bool wanted = when && (strcmp(when, "force") == 0 || strcmp(when, "prefer") == 0);
    return wanted ? getenv("SSH_ASKPASS") : NULL;
}

/* A program would give the same wrong answer again, and might get the account locked. */
static int attempts(const struct login *login)
{
    if (login->settings->forbids_prompts)
        return 0;
    return askpass_program() ? 1 : can_prompt() ? TYPED_ATTEMPTS : 0;
}

static char *ask_secret(const char *question)
{
    char *program = askpass_program();
    if (!program)
        return prompt_hidden(question);
    struct buffer output = {0};
    int status = subprocess_capture((char *[]){program, (char *)question, NULL}, &output, NULL);
    char *text = buffer_text(&output);
    char *secret = status == 0 ? xstrndup(text, strcspn(text, "\r\n")) : NULL;
    explicit_bzero(text, output.size);
    buffer_free(&output);
    return secret;
}

static bool server_allows(const struct login *login, int method)
{
    return ssh_is_connected(login->session) && (ssh_userauth_list(login->session, NULL) & method);
}

/* Without a callback OpenSSL would ask for the passphrase of a PEM key by itself. */
static int refuse_passphrase(const char *prompt, char *answer, size_t size, int echo, int verify,
                             void *context)
{
    (void)prompt, (void)echo, (void)verify;
    memset(answer, 0, size);
    *(bool *)context = true;
    return -1;
}

static ssh_key load_key(const char *path, const char *passphrase, bool *is_locked)
{
    ssh_key key = NULL;
    int result = ssh_pki_import_privkey_file(path, passphrase, refuse_passphrase, is_locked, &key);
    return result == SSH_OK ? key : NULL;
}

static bool offer_certificate(const struct login *login, const char *path, ssh_key key)
{
    char *certificate_path = xasprintf("%s-cert.pub", path);
    ssh_key certificate = NULL;
    bool accepted = access(certificate_path, R_OK) == 0 &&
                    ssh_pki_import_cert_file(certificate_path, &certificate) == SSH_OK &&
                    ssh_pki_copy_cert_to_privkey(certificate, key) == SSH_OK &&
                    ssh_userauth_publickey(login->session, NULL, key) == SSH_AUTH_SUCCESS;
    ssh_key_free(certificate);
    free(certificate_path);
    return accepted;
}

/* Frees the key. */
static bool offer_key(const struct login *login, const char *path, ssh_key key)
{
    bool accepted = key && (ssh_userauth_publickey(login->session, NULL, key) == SSH_AUTH_SUCCESS ||
                            offer_certificate(login, path, key));
    ssh_key_free(key);
    return accepted;
}

/* Spares the user a passphrase for a key that the server is known not to want. */
static bool is_worth_unlocking(const struct login *login, const char *path)
{
    char *public_path = xasprintf("%s.pub", path);
    char *certificate_path = xasprintf("%s-cert.pub", path);
    ssh_key public = NULL;
    bool worth = access(certificate_path, R_OK) == 0 ||
                 ssh_pki_import_pubkey_file(public_path, &public) != SSH_OK ||
                 ssh_userauth_try_publickey(login->session, NULL, public) == SSH_AUTH_SUCCESS;
    ssh_key_free(public);
    free(certificate_path);
    free(public_path);
    return worth;
}

static ssh_key unlock_key(struct login *login, const char *path)
{
    ssh_key key = NULL;
    char *question = xasprintf("Passphrase for %s: ", path);
    for (int left = attempts(login); left > 0 && !key; left--) {
        char *passphrase = ask_secret(question);
        if (passphrase && passphrase[0])
            key = load_key(path, passphrase, &(bool){false});
        else
            left = 0;
        forget_secret(passphrase);
    }
    free(question);
    if (!key)
        login->locked_key = path;
    return key;
}

static bool try_key_files(struct login *login, bool locked_ones)
{
    const struct path_list *files = &login->settings->identity_files;
    for (size_t i = 0; i < files->count && server_allows(login, SSH_AUTH_METHOD_PUBLICKEY); i++) {
        const char *path = files->paths[i];
        bool is_locked = false;
        ssh_key key = access(path, R_OK) == 0 ? load_key(path, NULL, &is_locked) : NULL;
        if (locked_ones) {
            ssh_key_free(key);
            key = is_locked && is_worth_unlocking(login, path) ? unlock_key(login, path) : NULL;
        }
        if (offer_key(login, path, key))
            return true;
    }
    return false;
}

static bool try_keys(struct login *login)
{
    /* A server allows few attempts, and an agent may hold many keys. */
    return server_allows(login, SSH_AUTH_METHOD_PUBLICKEY) &&
           (try_key_files(login, false) || ssh_agent_login(login->session, login->settings) ||
            try_key_files(login, true));
}

static char *get_password(struct login *login, const char *question)
{
    char *password = login->password ? xstrdup(login->password) : ask_secret(question);
    login->tried_password |= password != NULL;
    return password;
}

static int send_password(struct login *login)
{
    char *question = xasprintf("%s@%s's password: ", login->settings->user, login->settings->alias);
    char *password = get_password(login, question);
    int result = password ? ssh_userauth_password(login->session, NULL, password) : SSH_AUTH_ERROR;
    forget_secret(password);
    free(question);
    return result;
}

static int answer_questions(struct login *login)
{
    ssh_session session = login->session;
    int result = ssh_userauth_kbdint(session, NULL, NULL);
    for (int round = 0; result == SSH_AUTH_INFO && round < MAX_INTERACTIVE_ROUNDS; round++) {
        for (int i = 0; i < ssh_userauth_kbdint_getnprompts(session); i++) {
            char *answer =
                get_password(login, ssh_userauth_kbdint_getprompt(session, (unsigned)i, NULL));
            int set = answer ? ssh_userauth_kbdint_setanswer(session, (unsigned)i, answer) : -1;
            forget_secret(answer);
            if (set < 0)
                return SSH_AUTH_ERROR;
        }
        result = ssh_userauth_kbdint(session, NULL, NULL);
    }
    return result;
}

static bool try_password(struct login *login)
{
    int result = SSH_AUTH_DENIED;
    for (int left = login->password ? 1 : attempts(login); left > 0; left--) {
        if (server_allows(login, SSH_AUTH_METHOD_PASSWORD))
            result = send_password(login);
        else if (server_allows(login, SSH_AUTH_METHOD_INTERACTIVE))
            result = answer_questions(login);
        else
            break;
        if (result == SSH_AUTH_SUCCESS || result == SSH_AUTH_ERROR)
            break;
        if (left > 1)
            say("that was not accepted; try again");
    }
    return result == SSH_AUTH_SUCCESS;
}

static int explain_refusal(const struct login *login, struct error *error)
{
    const char *user = login->settings->user;
    const char *host = login->settings->alias;
    error_set_cause(error, "%s refused the login of user %s", host, user);
    if (!login->tried_password && !ssh_is_connected(login->session))
        return suggest(error, "It hung up, as servers do after too many wrong keys. In your SSH "
                              "config, set IdentitiesOnly yes for this host.");
    if (login->tried_password)
        return suggest(error, "Check the user name and the password.");
    if (login->locked_key)
        return suggest(error,
                       "The key %s needs its passphrase. Add it to ssh-agent with ssh-add, "
                       "or run on a terminal.",
                       login->locked_key);
    if (server_allows(login, SSH_AUTH_METHOD_PASSWORD | SSH_AUTH_METHOD_INTERACTIVE))
        return suggest(error,
                       "It wants a password. Run on a terminal, set " PASSWORD_VARIABLE
                       ", or install a key with: ssh-copy-id %s@%s",
                       user, host);
    return suggest(error, "No key was accepted. Check the user name, and that your public key is "
                          "in ~/.ssh/authorized_keys on the board.");
}

int ssh_login(ssh_session session, const struct ssh_settings *settings, const char *password,
              struct error *error)
{
    struct login login = {.session = session, .settings = settings, .password = password};
    bool logged_in = ssh_userauth_none(session, NULL) == SSH_AUTH_SUCCESS ||
                     (!settings->forbids_keys && try_keys(&login)) || try_password(&login);
    return logged_in ? 0 : explain_refusal(&login, error);
}
