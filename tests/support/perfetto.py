"""Reads a Perfetto trace the way its importer does, with none of gpremote's code or schemas."""

import struct
from collections import defaultdict
from dataclasses import dataclass, field

BEGIN, END, INSTANT = 1, 2, 3


@dataclass
class Slice:
    name: str
    category: str
    track: int
    start: int
    end: int = None
    depth: int = 0
    args: dict = field(default_factory=dict)
    arrows_out: list = field(default_factory=list)
    arrows_in: list = field(default_factory=list)


@dataclass
class Trace:
    slices: list
    track_names: dict
    arrows: list

    def of(self, category):
        return [item for item in self.slices if item.category == category]


def varint(data, position):
    value = shift = 0
    while True:
        byte = data[position]
        position += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value, position


def fields(data):
    found = defaultdict(list)
    position = 0
    while position < len(data):
        key, position = varint(data, position)
        if key & 7 == 0:
            value, position = varint(data, position)
        else:
            assert key & 7 in (1, 2)
            size, position = (8, position) if key & 7 == 1 else varint(data, position)
            value, position = data[position:position + size], position + size
        found[key >> 3].append(value)
    assert position == len(data)
    return found


def annotation_value(annotation):
    decoders = {3: int, 4: lambda value: value - (value >> 63 << 64),
                5: lambda value: struct.unpack("<d", value)[0], 6: bytes.decode}
    (value,) = [decode(annotation[key][0]) for key, decode in decoders.items() if annotation[key]]
    return value


def track_name(track):
    if track[2]:
        return track[2][0].decode()
    names = fields(track[3][0])[6] if track[3] else fields(track[4][0])[5]
    return names[0].decode() if names else ""


def read_events(data, track_names):
    """Yields each event as (type, slice), checking that all it refers to came before it."""
    interned = {1: {}, 2: {}, 3: {}}
    packets = [fields(packet) for packet in fields(data)[1]]
    assert packets[0][13] == [1] and packets[0][6]
    for packet in packets:
        assert packet[10] == [1]
        for track in map(fields, packet[60]):
            assert track[1][0] not in track_names and all(up in track_names for up in track[5])
            track_names[track[1][0]] = track_name(track)
        for table, texts in interned.items():
            for entry in (fields(raw) for added in packet[12] for raw in fields(added)[table]):
                texts[entry[1][0]] = entry[2][0].decode()
        for event in map(fields, packet[11]):
            assert packet[13] == [2] and event[11][0] in track_names
            is_end = event[9] == [END]
            yield event[9][0], Slice(
                name=None if is_end else interned[2][event[10][0]],
                category=None if is_end else interned[1][event[3][0]],
                track=event[11][0], start=packet[8][0], arrows_out=event[47], arrows_in=event[48],
                args={interned[3][item[1][0]]: annotation_value(item)
                      for item in map(fields, event[4])})


def read(path):
    track_names = {}
    events = sorted(read_events(path.read_bytes(), track_names), key=lambda event: event[1].start)
    slices = []
    open_slices = defaultdict(list)
    for kind, item in events:
        stack = open_slices[item.track]
        if kind == END:
            stack[-1].args.update(item.args)
            stack.pop().end = item.start
            continue
        item.depth = len(stack)
        slices.append(item)
        if kind == BEGIN:
            stack.append(item)
    assert not any(open_slices.values())

    origins = {arrow: item for item in slices for arrow in item.arrows_out}
    arrows = [(origins.pop(arrow), item) for item in slices for arrow in item.arrows_in]
    assert not origins, "an arrow leads nowhere"
    return Trace(slices, track_names, arrows)
