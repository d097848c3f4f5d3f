#include "host/export/words.h"

#include "base/alloc.h"
#include "base/text.h"
#include "proto/message.h"

#define WORD(words, value) ((value) < COUNT_OF(words) ? (words)[value] : "unknown")

const char *copy_direction_word(uint64_t direction)
{
    static const char *const words[] = {"unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                        "AtoD",    "DtoA", "DtoD", "HtoH", "PtoP"};
    return WORD(words, direction);
}

const char *memory_word(uint64_t memory)
{
    static const char *const words[] = {"unknown", "pageable", "pinned",        "device",
                                        "array",   "managed",  "device static", "managed static"};
    return WORD(words, memory);
}

const char *sync_word(uint64_t type)
{
    static const char *const words[] = {"unknown", "event", "stream waits for event", "stream",
                                        "device"};
    return WORD(words, type);
}

const char *level_word(uint64_t level)
{
    static const char *const words[] = {"work", "gpu", "all"};
    return WORD(words, level);
}

char *command_text(const Gpr__Run *run)
{
    struct buffer line = {0};
    for (size_t i = 0; run && i < run->n_command; i++) {
        if (i > 0)
            buffer_append_text(&line, " ");
        buffer_append(&line, run->command[i].data, run->command[i].len);
    }
    char *text = text_from_bytes((struct bytes){line.data, line.size});
    buffer_free(&line);
    return text;
}
