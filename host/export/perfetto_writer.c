#include "host/export/perfetto_writer.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/names.h"
#include "host/export/perfetto.pb-c.h"
#include "proto/message.h"

enum {
    CLOCK_ID_REALTIME = 1,
    CLOCK_ID_TRACE = 6, /* BOOTTIME, the default, which needs no conversion */
    STATE_CLEARED = 1,
    NEEDS_STATE = 2,
    TYPE_BEGIN = 1,
    TYPE_END = 2,
    TYPE_INSTANT = 3,
    MAX_ANNOTATIONS = 16,
};

/* One table of interned text, and what the packet being built adds to it. */
struct table {
    struct names known;
    Pftrace__InternedText added[MAX_ANNOTATIONS];
    Pftrace__InternedText *pointers[MAX_ANNOTATIONS];
    size_t added_count;
};

struct perfetto_writer {
    FILE *out;
    struct buffer packed;
    uint64_t last_track;
    struct table categories;
    struct table event_names;
    struct table annotation_names;

    Pftrace__Annotation annotations[MAX_ANNOTATIONS];
    Pftrace__Annotation *annotation_pointers[MAX_ANNOTATIONS];
    size_t annotation_count;
    struct buffer arrows;
    bool arrows_end;
};

static void write_packet(struct perfetto_writer *writer, Pftrace__Packet *packet)
{
    packet->has_sequence_id = true;
    packet->sequence_id = 1;
    Pftrace__Trace trace = PFTRACE__TRACE__INIT;
    trace.n_packet = 1;
    trace.packet = &packet;
    message_append(&writer->packed, &trace.base);
    fwrite(writer->packed.data, 1, writer->packed.size, writer->out);
    buffer_clear(&writer->packed);
}

struct perfetto_writer *perfetto_writer_new(FILE *out, uint64_t start_ns, uint64_t start_unix_ns)
{
    struct perfetto_writer *writer = xcalloc(1, sizeof *writer);
    writer->out = out;

    Pftrace__Clock clocks[] = {PFTRACE__CLOCK__INIT, PFTRACE__CLOCK__INIT};
    clocks[0].id = CLOCK_ID_TRACE;
    clocks[0].timestamp = start_ns;
    clocks[1].id = CLOCK_ID_REALTIME;
    clocks[1].timestamp = start_unix_ns;
    Pftrace__ClockSnapshot snapshot = PFTRACE__CLOCK_SNAPSHOT__INIT;
    snapshot.n_clocks = start_unix_ns ? 2 : 1;
    snapshot.clocks = (Pftrace__Clock *[]){&clocks[0], &clocks[1]};
    snapshot.has_primary_clock = true;
    snapshot.primary_clock = CLOCK_ID_TRACE;
    Pftrace__Packet packet = PFTRACE__PACKET__INIT;
    packet.clock_snapshot = &snapshot;
    packet.has_sequence_flags = true;
    packet.sequence_flags = STATE_CLEARED;
    write_packet(writer, &packet);
    return writer;
}

void perfetto_writer_free(struct perfetto_writer *writer)
{
    names_free(&writer->categories.known);
    names_free(&writer->event_names.known);
    names_free(&writer->annotation_names.known);
    buffer_free(&writer->arrows);
    buffer_free(&writer->packed);
    free(writer);
}

static uint64_t write_track(struct perfetto_writer *writer, Pftrace__Track *track)
{
    track->uuid = ++writer->last_track;
    Pftrace__Packet packet = PFTRACE__PACKET__INIT;
    packet.track = track;
    write_packet(writer, &packet);
    return track->uuid;
}

uint64_t perfetto_process_track(struct perfetto_writer *writer, uint32_t pid, const char *name)
{
    Pftrace__Process process = PFTRACE__PROCESS__INIT;
    process.pid = (int32_t)pid;
    process.name = (char *)name;
    Pftrace__Track track = PFTRACE__TRACK__INIT;
    track.process = &process;
    return write_track(writer, &track);
}

uint64_t perfetto_thread_track(struct perfetto_writer *writer, uint32_t pid, uint32_t tid,
                               const char *name)
{
    Pftrace__Thread thread = PFTRACE__THREAD__INIT;
    thread.pid = (int32_t)pid;
    thread.tid = (int32_t)tid;
    thread.name = name[0] ? (char *)name : NULL;
    Pftrace__Track track = PFTRACE__TRACK__INIT;
    track.thread = &thread;
    return write_track(writer, &track);
}

uint64_t perfetto_named_track(struct perfetto_writer *writer, uint64_t parent, const char *name)
{
    Pftrace__Track track = PFTRACE__TRACK__INIT;
    track.name = (char *)name;
    track.has_parent_uuid = parent != 0;
    track.parent_uuid = parent;
    return write_track(writer, &track);
}

static uint64_t intern(struct table *table, const char *text)
{
    size_t known_count = table->known.count;
    uint64_t id = names_add(&table->known, bytes_of(text));
    if (table->known.count > known_count) {
        Pftrace__InternedText *entry = &table->added[table->added_count];
        pftrace__interned_text__init(entry);
        entry->id = id;
        entry->text = (char *)text;
        table->pointers[table->added_count++] = entry;
    }
    return id;
}

static Pftrace__Annotation *add_annotation(struct perfetto_writer *writer, const char *key,
                                           Pftrace__Annotation__ValueCase type)
{
    if (writer->annotation_count == MAX_ANNOTATIONS)
        abort();
    Pftrace__Annotation *annotation = &writer->annotations[writer->annotation_count];
    writer->annotation_pointers[writer->annotation_count++] = annotation;
    pftrace__annotation__init(annotation);
    annotation->name_id = intern(&writer->annotation_names, key);
    annotation->value_case = type;
    return annotation;
}

void perfetto_add_unsigned(struct perfetto_writer *writer, const char *key, uint64_t value)
{
    add_annotation(writer, key, PFTRACE__ANNOTATION__VALUE_UINT_VALUE)->uint_value = value;
}

void perfetto_add_signed(struct perfetto_writer *writer, const char *key, int64_t value)
{
    add_annotation(writer, key, PFTRACE__ANNOTATION__VALUE_INT_VALUE)->int_value = value;
}

void perfetto_add_double(struct perfetto_writer *writer, const char *key, double value)
{
    add_annotation(writer, key, PFTRACE__ANNOTATION__VALUE_DOUBLE_VALUE)->double_value = value;
}

void perfetto_add_text(struct perfetto_writer *writer, const char *key, const char *value)
{
    add_annotation(writer, key, PFTRACE__ANNOTATION__VALUE_STRING_VALUE)->string_value =
        (char *)value;
}

void perfetto_add_arrows(struct perfetto_writer *writer, uint64_t first, uint64_t count, bool end)
{
    for (uint64_t id = first; id < first + count; id++)
        buffer_append(&writer->arrows, &id, sizeof id);
    writer->arrows_end = end;
}

/* An end has no category and no name. */
static void write_event(struct perfetto_writer *writer, uint32_t type, uint64_t track,
                        uint64_t time_ns, const char *category, const char *name)
{
    Pftrace__Event event = PFTRACE__EVENT__INIT;
    event.type = type;
    event.track_uuid = track;
    uint64_t category_id = 0;
    if (type != TYPE_END) {
        category_id = intern(&writer->categories, category);
        event.n_category_ids = 1;
        event.category_ids = &category_id;
        event.has_name_id = true;
        event.name_id = intern(&writer->event_names, name[0] ? name : "(unnamed)");
    }
    event.n_annotations = writer->annotation_count;
    event.annotations = writer->annotation_pointers;
    event.flow_ids = event.terminating_flow_ids = (void *)writer->arrows.data;
    *(writer->arrows_end ? &event.n_terminating_flow_ids : &event.n_flow_ids) =
        writer->arrows.size / sizeof(uint64_t);

    Pftrace__Interned interned = PFTRACE__INTERNED__INIT;
    interned.n_categories = writer->categories.added_count;
    interned.categories = writer->categories.pointers;
    interned.n_event_names = writer->event_names.added_count;
    interned.event_names = writer->event_names.pointers;
    interned.n_annotation_names = writer->annotation_names.added_count;
    interned.annotation_names = writer->annotation_names.pointers;
    bool adds_text = interned.n_categories || interned.n_event_names || interned.n_annotation_names;

    Pftrace__Packet packet = PFTRACE__PACKET__INIT;
    packet.has_timestamp = true;
    packet.timestamp = time_ns;
    packet.has_sequence_flags = true;
    packet.sequence_flags = NEEDS_STATE;
    packet.event = &event;
    packet.interned = adds_text ? &interned : NULL;
    write_packet(writer, &packet);

    writer->categories.added_count = 0;
    writer->event_names.added_count = 0;
    writer->annotation_names.added_count = 0;
    writer->annotation_count = 0;
    buffer_clear(&writer->arrows);
}

void perfetto_begin(struct perfetto_writer *writer, uint64_t track, uint64_t time_ns,
                    const char *category, const char *name)
{
    write_event(writer, TYPE_BEGIN, track, time_ns, category, name);
}

void perfetto_instant(struct perfetto_writer *writer, uint64_t track, uint64_t time_ns,
                      const char *category, const char *name)
{
    write_event(writer, TYPE_INSTANT, track, time_ns, category, name);
}

void perfetto_end(struct perfetto_writer *writer, uint64_t track, uint64_t time_ns)
{
    write_event(writer, TYPE_END, track, time_ns, "", "");
}
