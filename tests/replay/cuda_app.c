/* Initialises CUDA inside a range, and stays while the test libcupti's recording would have run. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "examples/nvtx_ranges.h"

int main(int argc, char **argv)
{
    nvtx_connect();
    range_push("replay");
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*initialise)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
    if (!initialise || initialise(0) != 0)
        return 1;
    range_pop();
    puts("done");
    if (argc > 1 && strcmp(argv[1], "die") == 0)
        raise(SIGKILL);
    return 0;
}
