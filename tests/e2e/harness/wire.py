"""The few messages of Prometheus's remote protocols that the tests write themselves."""

import re
import struct

# The value of a stale marker.
STALE = object()


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number, payload):
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def snappy(message):
    """A block of one literal."""
    return varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message


def write_request(history):
    return snappy(time_series(history))


def read_response(history):
    return snappy(field(1, time_series(history)))


def time_series(history):
    message = b""
    for series, samples in history.items():
        labels = {"__name__": series.partition("{")[0], **dict(re.findall(r'(\w+)="([^"]*)"', series))}
        fields = [field(1, field(1, name.encode()) + field(2, labels[name].encode())) for name in sorted(labels)]
        for at, value in samples:
            bits = struct.pack("<Q", 0x7FF0000000000002) if value is STALE else struct.pack("<d", value)
            fields.append(field(2, b"\x09" + bits + b"\x10" + varint(round(at * 1000))))
        message += field(1, b"".join(fields))
    return message


def histogram_series(name, counts):
    """A native histogram that has all its observations in the zero bucket."""
    message = field(1, field(1, b"__name__") + field(2, name.encode()))
    for at, count in counts:
        message += field(4, b"\x08" + varint(count) + b"\x30" + varint(count) + b"\x78" + varint(round(at * 1000)))
    return message


def read_request(start, end, labels):
    matchers = b"".join(field(3, field(2, name.encode()) + field(3, value.encode())) for name, value in labels.items())
    return snappy(field(1, b"\x08" + varint(round(start * 1000)) + b"\x10" + varint(round(end * 1000)) + matchers))
