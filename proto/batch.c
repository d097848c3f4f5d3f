#include "proto/batch.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "proto/capture.pb-c.h"
#include "proto/message.h"

enum {
    FULL_NAME_BYTES = 1 << 20,
    FIRST_TABLE_FIELD = 1, /* Events.names comes before the tables */
    START = 0,
    DURATION = 1,
};

/* A repeated field of a table message, reached through protobuf-c's description of it. */
struct column {
    size_t *count;
    uint64_t **values;
};

static const ProtobufCFieldDescriptor *table_field(enum event_kind kind)
{
    return &gpr__events__descriptor.fields[FIRST_TABLE_FIELD + kind];
}

static ProtobufCMessage **table_of(Gpr__Events *events, enum event_kind kind)
{
    return (void *)((char *)events + table_field(kind)->offset);
}

static struct column column_of(ProtobufCMessage *table, size_t index)
{
    const ProtobufCFieldDescriptor *field = &table->descriptor->fields[index];
    return (struct column){(void *)((char *)table + field->quantifier_offset),
                           (void *)((char *)table + field->offset)};
}

static size_t row_bytes(enum event_kind kind)
{
    return event_layouts[kind].column_count * sizeof(uint64_t);
}

/* What a stored value is a distance from. */
static uint64_t base_of(const struct event_layout *layout, const uint64_t *previous, size_t column)
{
    if (column == START)
        return previous[START] + previous[DURATION];
    return layout->delta_columns >> column & 1 ? previous[column] : 0;
}

void batch_add(struct batch *batch, enum event_kind kind, const void *event, struct bytes name,
               struct bytes domain)
{
    const struct event_layout *layout = &event_layouts[kind];
    uint64_t *row = (void *)buffer_reserve(&batch->rows[kind], row_bytes(kind));
    memcpy(row, event, row_bytes(kind));
    if (layout->name_column)
        row[layout->name_column] = names_add(&batch->names, name);
    if (layout->domain_column)
        row[layout->domain_column] = names_add(&batch->names, domain);
    batch->rows[kind].size += row_bytes(kind);
    batch->event_count++;
}

bool batch_is_full(const struct batch *batch)
{
    return batch->event_count >= BATCH_MAX_EVENTS || batch->names.text.size >= FULL_NAME_BYTES;
}

size_t batch_row_count(const struct batch *batch, enum event_kind kind)
{
    return batch->rows[kind].size / row_bytes(kind);
}

const uint64_t *batch_row(const struct batch *batch, enum event_kind kind, size_t row)
{
    return (const void *)(batch->rows[kind].data + row * row_bytes(kind));
}

static int compare_starts(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void sort_rows(uint64_t *rows, size_t count, size_t width)
{
    for (size_t i = 1; i < count; i++) {
        if (rows[i * width] < rows[(i - 1) * width]) {
            qsort(rows, count, width * sizeof *rows, compare_starts);
            return;
        }
    }
}

/* The table's columns point into `values`, which has room for every cell. */
static ProtobufCMessage *encode_table(enum event_kind kind, const uint64_t *rows, size_t count,
                                      uint64_t *values)
{
    static const union event zeros;
    const struct event_layout *layout = &event_layouts[kind];
    uint64_t used_bits[EVENT_MAX_COLUMNS] = {[START] = 1};
    const uint64_t *previous = zeros.columns;
    for (size_t r = 0; r < count; r++) {
        const uint64_t *row = rows + r * layout->column_count;
        for (size_t c = 0; c < layout->column_count; c++) {
            values[c * count + r] = row[c] - base_of(layout, previous, c);
            used_bits[c] |= row[c];
        }
        previous = row;
    }

    const ProtobufCMessageDescriptor *descriptor = table_field(kind)->descriptor;
    ProtobufCMessage *table = xcalloc(1, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, table);
    for (size_t c = 0; c < layout->column_count; c++) {
        struct column column = column_of(table, c);
        *column.count = used_bits[c] ? count : 0;
        *column.values = values + c * count;
    }
    return table;
}

uint64_t batch_encode(struct batch *batch, struct buffer *out)
{
    Gpr__Events events = GPR__EVENTS__INIT;
    events.n_names = batch->names.count;
    events.names = xcalloc(events.n_names, sizeof *events.names);
    for (size_t i = 0; i < events.n_names; i++)
        events.names[i] = field_of_bytes(names_get(&batch->names, i + 1));

    uint64_t first_ns = UINT64_MAX;
    uint64_t *values = xrealloc(NULL, batch->event_count, sizeof(union event));
    uint64_t *free_values = values;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        size_t count = batch_row_count(batch, kind);
        if (count == 0)
            continue;
        uint64_t *rows = (void *)batch->rows[kind].data;
        sort_rows(rows, count, event_layouts[kind].column_count);
        if (rows[START] < first_ns)
            first_ns = rows[START];
        *table_of(&events, kind) = encode_table(kind, rows, count, free_values);
        free_values += count * event_layouts[kind].column_count;
    }
    message_append(out, &events.base);

    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        free(*table_of(&events, kind));
    free(values);
    free(events.names);
    return first_ns;
}

static bool decode_table(struct batch *batch, enum event_kind kind, ProtobufCMessage *table)
{
    static const union event zeros;
    const struct event_layout *layout = &event_layouts[kind];
    size_t count = *column_of(table, START).count;
    if (count > BATCH_MAX_EVENTS - batch->event_count)
        return false;
    const uint64_t *values[EVENT_MAX_COLUMNS] = {0};
    for (size_t c = 0; c < layout->column_count; c++) {
        struct column column = column_of(table, c);
        if (*column.count != 0 && *column.count != count)
            return false;
        values[c] = *column.count ? *column.values : NULL;
    }

    uint64_t *row = (void *)buffer_reserve(&batch->rows[kind], count * row_bytes(kind));
    const uint64_t *previous = zeros.columns;
    for (size_t r = 0; r < count; r++, previous = row, row += layout->column_count) {
        for (size_t c = 0; c < layout->column_count; c++)
            row[c] = values[c] ? values[c][r] + base_of(layout, previous, c) : 0;
        if ((layout->name_column && row[layout->name_column] > batch->names.count) ||
            (layout->domain_column && row[layout->domain_column] > batch->names.count))
            return false;
    }
    batch->rows[kind].size += count * row_bytes(kind);
    batch->event_count += count;
    return true;
}

bool batch_decode(struct batch *batch, struct bytes message)
{
    Gpr__Events *events = gpr__events__unpack(NULL, message.size, message.data);
    if (!events)
        return false;
    bool valid = true;
    for (size_t i = 0; valid && i < events->n_names; i++)
        valid = names_add(&batch->names, bytes_of_field(events->names[i])) == i + 1;
    for (enum event_kind kind = 0; valid && kind < EVENT_KIND_COUNT; kind++)
        valid = !*table_of(events, kind) || decode_table(batch, kind, *table_of(events, kind));
    gpr__events__free_unpacked(events, NULL);
    return valid;
}

void batch_clear(struct batch *batch)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        buffer_clear(&batch->rows[kind]);
    names_clear(&batch->names);
    batch->event_count = 0;
}

void batch_free(struct batch *batch)
{
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        buffer_free(&batch->rows[kind]);
    names_free(&batch->names);
    batch->event_count = 0;
}
