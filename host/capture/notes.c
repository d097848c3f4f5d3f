#include "host/capture/notes.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/hash.h"

enum {
    MAX_LISTED_NOTES = 1 << 20
};

enum subject {
    SUBJECT_PROCESS,
    SUBJECT_THREAD,
    SUBJECT_DEVICE,
    SUBJECT_SOURCE,
};

/* Exchanges two notes, so that the replaced one is freed with the message that brought the new. */
#define SWAP(kept, brought)      \
    do {                         \
        void *replaced = (kept); \
        (kept) = (brought);      \
        (brought) = replaced;    \
    } while (0)

#define MERGE_SINGLE(field) \
    if (brought->field)     \
    SWAP(notes->all->field, brought->field)

/* `key` is an expression of `note`. */
#define MERGE_LIST(field, subject, key)                                      \
    for (size_t i = 0; i < brought->n_##field; i++) {                        \
        __typeof__(*brought->field) note = brought->field[i];                \
        size_t position = place(notes, subject, key, notes->all->n_##field); \
        if (position == notes->all->n_##field)                               \
            *ARRAY_PUSH(notes->all->field, notes->all->n_##field) = NULL;    \
        SWAP(notes->all->field[position], brought->field[i]);                \
    }

static uint64_t pair(uint64_t process, uint64_t id)
{
    return process << 32 | (uint32_t)id;
}

/* Where the note with this key is, or `count` for a new one. */
static size_t place(struct notes *notes, enum subject subject, uint64_t key, size_t count)
{
    uint64_t known = map_get(&notes->positions, subject, key);
    if (!known)
        map_set(&notes->positions, subject, key, count + 1);
    return known ? known - 1 : count;
}

void notes_init(struct notes *notes)
{
    *notes = (struct notes){.all = xcalloc(1, sizeof *notes->all)};
    gpr__notes__init(notes->all);
}

bool notes_merge(struct notes *notes, struct bytes packed)
{
    Gpr__Notes *brought = notes->positions.count < MAX_LISTED_NOTES
                              ? gpr__notes__unpack(NULL, packed.size, packed.data)
                              : NULL;
    if (!brought)
        return false;
    MERGE_SINGLE(run);
    MERGE_SINGLE(loss);
    MERGE_SINGLE(exit);
    MERGE_SINGLE(end);
    MERGE_LIST(processes, SUBJECT_PROCESS, note->id)
    MERGE_LIST(threads, SUBJECT_THREAD, pair(note->process, note->tid))
    MERGE_LIST(devices, SUBJECT_DEVICE, pair(note->process, note->id))
    MERGE_LIST(sources, SUBJECT_SOURCE, hash_bytes(note->name, strlen(note->name), 0))
    gpr__notes__free_unpacked(brought, NULL);
    return true;
}

void notes_free(struct notes *notes)
{
    if (notes->all)
        gpr__notes__free_unpacked(notes->all, NULL);
    map_free(&notes->positions);
    notes->all = NULL;
}

const Gpr__Process *notes_process(const struct notes *notes, uint64_t id)
{
    uint64_t known = map_get(&notes->positions, SUBJECT_PROCESS, id);
    return known ? notes->all->processes[known - 1] : NULL;
}

const Gpr__Thread *notes_thread(const struct notes *notes, uint64_t process, uint64_t tid)
{
    uint64_t known = map_get(&notes->positions, SUBJECT_THREAD, pair(process, tid));
    return known ? notes->all->threads[known - 1] : NULL;
}

const Gpr__Device *notes_device(const struct notes *notes, uint64_t process, uint64_t id)
{
    uint64_t known = map_get(&notes->positions, SUBJECT_DEVICE, pair(process, id));
    return known ? notes->all->devices[known - 1] : NULL;
}
