/* Uses NVTX through NVIDIA's own headers. The first argument names what to do. */
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ATTRIBUTES(...)        \
    (&(nvtxEventAttributes_t){ \
        .version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE, __VA_ARGS__})
#define NAMED(text) .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = (text)

static void require(int condition)
{
    if (!condition)
        abort();
}

static void range(const char *name)
{
    nvtxRangePushA(name);
    nvtxRangePop();
}

static void *end_elsewhere(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    prctl(PR_SET_NAME, "named-late");
    return NULL;
}

static void *name_through_nvtx(void *unused)
{
    nvtxNameOsThreadW((uint32_t)syscall(SYS_gettid), L"a thread name beyond the kernel's 15 bytes");
    range("on a thread");
    return unused;
}

static void run_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, argument) == 0);
    pthread_join(thread, NULL);
}

static void mark_payloads(void)
{
    nvtxMarkEx(ATTRIBUTES(NAMED("u64"), .payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
                          .payload.ullValue = UINT64_MAX, .category = 3,
                          .colorType = NVTX_COLOR_ARGB, .color = 0xff00ff00));
    nvtxMarkEx(
        ATTRIBUTES(NAMED("i64"), .payloadType = NVTX_PAYLOAD_TYPE_INT64, .payload.llValue = -5));
    nvtxMarkEx(
        ATTRIBUTES(NAMED("f64"), .payloadType = NVTX_PAYLOAD_TYPE_DOUBLE, .payload.dValue = 0.1));
    nvtxMarkEx(ATTRIBUTES(NAMED("u32"), .payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
                          .payload.uiValue = UINT32_MAX));
    nvtxMarkEx(
        ATTRIBUTES(NAMED("i32"), .payloadType = NVTX_PAYLOAD_TYPE_INT32, .payload.iValue = -7));
    nvtxMarkEx(
        ATTRIBUTES(NAMED("f32"), .payloadType = NVTX_PAYLOAD_TYPE_FLOAT, .payload.fValue = 1.5F));
}

static void use_everything(void)
{
    require(nvtxRangePushA("outer") == 0);
    errno = ENOTTY;
    require(nvtxRangePushW(L"wide é世\U0001F680") == 1);
    require(nvtxRangePop() == 1 && errno == ENOTTY);

    /* Each domain has its own stack, so these overlap "outer" without nesting in it. */
    nvtxDomainHandle_t camera = nvtxDomainCreateA("camera");
    nvtxStringHandle_t registered = nvtxDomainRegisterStringA(camera, "registered");
    require(nvtxDomainRangePushEx(camera, ATTRIBUTES(.messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                                     .message.registered = registered)) == 0);
    require(nvtxRangePop() == 0);
    require(nvtxRangePop() < 0);
    require(nvtxDomainRangePop(nvtxDomainCreateW(L"camera")) == 0);
    nvtxDomainMarkEx(
        camera, ATTRIBUTES(.messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                           .message.registered = nvtxDomainRegisterStringW(camera, L"wide mark")));
    nvtxDomainRangeEnd(camera, nvtxDomainRangeStartEx(camera, ATTRIBUTES(NAMED("outer"))));

    nvtxRangeId_t first = nvtxRangeStartA("first");
    nvtxRangeId_t second = nvtxRangeStartW(L"second");
    run_thread(end_elsewhere, &first);
    nvtxRangeEnd(second);
    run_thread(name_through_nvtx, NULL);
    mark_payloads();
    nvtxMarkA(NULL);
    nvtxRangePushA("never popped");
}

static void *push_many(void *count)
{
    for (long i = 0; i < *(long *)count; i++)
        range("tick");
    return NULL;
}

static void push_on_threads(long thread_count, long count)
{
    pthread_t threads[64];
    require(thread_count <= 64);
    for (long i = 0; i < thread_count; i++)
        require(pthread_create(&threads[i], NULL, push_many, &count) == 0);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
}

static void make_family(char *self)
{
    nvtxRangePushA("parent");
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            range("child");
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
    nvtxRangePop();
    execv(self, (char *[]){self, "ranges", "after exec", NULL});
    abort();
}

/* Leaves a daemon, with no standard streams, that works on after its parent has gone. */
static void leave_daemon(void)
{
    int ready[2];
    require(pipe(ready) == 0);
    pid_t parent = getpid();
    if (fork() != 0) {
        require(read(ready[0], &(char){0}, 1) == 1);
        return;
    }
    setsid();
    nvtxRangePushA("daemon");
    require(write(ready[1], "", 1) == 1);
    for (int fd = 0; fd < 64; fd++)
        close(fd);
    while (getppid() == parent)
        usleep(1000);
    usleep(100000);
    nvtxRangePop();
}

/* Stays, in a session of its own, for longer than any test. */
static void linger(void)
{
    setsid();
    range("lingering");
    printf("%d\n", getpid());
    fflush(stdout);
    sleep(200);
}

/* With the agent stopped, nothing empties the ring. */
static void overflow_ring(long count)
{
    range("tick");
    kill(getppid(), SIGSTOP);
    push_many(&count);
    kill(getppid(), SIGCONT);
}

int main(int argc, char **argv)
{
    require(argc >= 2);
    const char *action = argv[1];
    if (strcmp(action, "everything") == 0)
        use_everything();
    if (strcmp(action, "threads") == 0 && argc == 4)
        push_on_threads(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    if (strcmp(action, "overflow") == 0 && argc == 3)
        overflow_ring(strtol(argv[2], NULL, 10));
    if (strcmp(action, "family") == 0)
        make_family(argv[0]);
    if (strcmp(action, "daemon") == 0)
        leave_daemon();
    for (int i = 2; i < argc && (strcmp(action, "ranges") == 0 || strcmp(action, "die") == 0); i++)
        range(argv[i]);
    if (strcmp(action, "linger") == 0)
        linger();
    if (strcmp(action, "die") == 0)
        raise(SIGKILL);
    return 0;
}
