#include "agent/tracer/libraries.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct libraries nvidia;

struct loaded_search {
    const char *prefix;
    char path[PATH_MAX];
};

static int match_loaded(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct loaded_search *search = context;
    const char *slash = strrchr(library->dlpi_name, '/');
    if (!slash || strncmp(slash + 1, search->prefix, strlen(search->prefix)) != 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", library->dlpi_name);
    return 1;
}

static void *open_library(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void *open_under(const char *root, const char *soname)
{
    /* The last is the layout of NVIDIA's Python packages, seen from the runtime's directory. */
    static const char layouts[] =
        "{.,lib64,lib,extras/CUPTI/lib64,targets/*/lib,../../cuda_cupti/lib}";
    char pattern[PATH_MAX + sizeof layouts + 64];
    snprintf(pattern, sizeof pattern, "%s/%s/%s", root, layouts, soname);
    glob_t found;
    if (!root[0] || glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return NULL;
    void *library = NULL;
    for (size_t i = found.gl_pathc; i > 0 && !library; i--)
        library = open_library(found.gl_pathv[i - 1]);
    globfree(&found);
    return library;
}

/* A `minor` of -1 is for 12 and later, whose sonames have none. */
static void *open_version(int major, int minor)
{
    char soname[48];
    snprintf(soname, sizeof soname, minor < 0 ? "libcupti.so.%d" : "libcupti.so.%d.%d", major,
             minor);
    struct loaded_search runtime = {.prefix = "libcudart.so"};
    if (dl_iterate_phdr(match_loaded, &runtime))
        *strrchr(runtime.path, '/') = 0;
    const char *cuda_home = getenv("CUDA_HOME");

    /* The app's own toolkit comes before the system's. */
    void *library = open_under(runtime.path, soname);
    if (!library && cuda_home)
        library = open_under(cuda_home, soname);
    if (!library)
        library = open_library(soname);
    if (!library)
        library = open_under("/usr/local/cuda", soname);
    return library ? library : open_under("/usr/local/cuda-*", soname);
}

/* A CUPTI older than 11.8 crashes the app, or records nothing, on a driver of a later series. */
static void *open_for_driver(int major, int minor)
{
    void *library = NULL;
    if (major >= 12) {
        for (; !library && major >= 12; major--)
            library = open_version(major, -1);
        return library ? library : open_version(11, 8);
    }
    for (int newer = minor; !library && newer <= 8; newer++)
        library = open_version(major, newer);
    for (int older = minor - 1; !library && older >= 0; older--)
        library = open_version(major, older);
    return library;
}

static void *open_cupti(struct cuda_setup *setup)
{
    const char *chosen = getenv(CUPTI_VARIABLE);
    if (chosen) {
        void *library = open_library(chosen);
        if (!library) {
            snprintf(setup->problem, RING_TEXT_BYTES, "the chosen CUPTI does not load: %s",
                     dlerror());
            snprintf(setup->fix, RING_TEXT_BYTES,
                     "Give --cupti the path of a libcupti.so on the board.");
        }
        return library;
    }

    int major = (int)setup->driver_version / 1000;
    int minor = (int)setup->driver_version % 1000 / 10;
    struct loaded_search loaded = {.prefix = "libcupti.so"};
    void *library = dl_iterate_phdr(match_loaded, &loaded) ? open_library(loaded.path)
                                                           : open_for_driver(major, minor);
    if (!library) {
        snprintf(setup->problem, RING_TEXT_BYTES, "no libcupti for CUDA %d.%d was found", major,
                 minor);
        snprintf(setup->fix, RING_TEXT_BYTES,
                 "Install the package cuda-cupti-%d-%d on the board, or name one with --cupti.",
                 major, minor);
    }
    return library;
}

static void find_function(void *library, const char *name, void *pointer, const char **missing)
{
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(pointer, &address, sizeof address);
    if (!address && !*missing)
        *missing = name;
}

#define FIND_FUNCTION(name, parameters) find_function(library, #name, &nvidia.name, &missing);

static bool load_driver(struct cuda_setup *setup)
{
    void *library = open_library("libcuda.so.1");
    const char *missing = NULL;
    DRIVER_FUNCTIONS(FIND_FUNCTION)
    int version = 0;
    if (missing || nvidia.cuDriverGetVersion(&version) != 0) {
        snprintf(setup->problem, RING_TEXT_BYTES, "libcuda.so.1 does not give its version");
        snprintf(setup->fix, RING_TEXT_BYTES, "Check the NVIDIA driver's installation.");
        return false;
    }
    setup->driver_version = (uint32_t)version;
    return true;
}

bool libraries_load(struct cuda_setup *setup)
{
    void *library = load_driver(setup) ? open_cupti(setup) : NULL;
    if (!library)
        return false;
    struct link_map *loaded = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0)
        snprintf(setup->cupti_path, RING_TEXT_BYTES, "%s", loaded->l_name);

    const char *missing = NULL;
    CUPTI_FUNCTIONS(FIND_FUNCTION)
    if (missing) {
        snprintf(setup->problem, RING_TEXT_BYTES, "%.300s lacks %s", setup->cupti_path, missing);
        snprintf(setup->fix, RING_TEXT_BYTES, "Use CUPTI 10.2 or later.");
        return false;
    }
    CUPTI_PER_CALL_FUNCTIONS(FIND_FUNCTION)
    nvidia.cuptiGetVersion(&setup->cupti_version);
    return true;
}
