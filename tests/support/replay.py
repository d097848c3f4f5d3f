"""Sets up the test driver and CUPTI, which replay records from a real GPU."""

import shutil
import struct

from support.paths import BUILD, TESTS

# No GPU that we have accepts CUPTI 10.2, so its recording is 11.8's, cut down to these sizes, which
# test_real_cupti.py compares with the real 10.2 library's. It has no records of kind 49.
SIZES_IN_10_2 = {1: 64, 2: 64, 4: 40, 5: 40, 8: 144, 10: 144, 38: 40, 45: 80}
RELEASES = {
    "10.2": ("libcupti.so.10.2", 10020, "test_cupti"),
    "11.8": ("libcupti.so.11.8", 11040, "test_cupti"),
    "12.9": ("libcupti.so.12", 12060, "test_cupti_per_call"),
    "13.0": ("libcupti.so.13", 13000, "test_cupti_per_call"),
}


def padded(size):
    return -(-size // 8) * 8


def cut_down_to_10_2(recording):
    result = struct.pack("<I", 12) + recording[4:8]
    position = 8
    while position < len(recording):
        size, text_size, kind = struct.unpack_from("<II8xI", recording, position)
        record = position + 16
        text = record + padded(size)
        end = text + padded(text_size)
        if kind in SIZES_IN_10_2:
            size = SIZES_IN_10_2[kind]
            result += struct.pack("<I", size) + recording[position + 4:record + size]
            result += recording[text:end]
        position = end
    return result


def stage(gpremote, release, built=BUILD / "tests"):
    """Puts an app, a driver and a toolkit in gpremote's directory, and returns the options."""
    soname, driver_version, library = RELEASES[release]
    recording = (TESTS / f"fixtures/cupti-{release.replace('10.2', '11.8')}.records").read_bytes()
    gpremote.write("cuda/records", cut_down_to_10_2(recording) if release == "10.2" else recording)
    for built_name, name in (("cuda_app", "app"), ("libtest_cuda.so", "cuda/driver/libcuda.so.1"),
                             (f"lib{library}.so", f"cuda/targets/aarch64-linux/lib/{soname}")):
        shutil.copy(built / built_name, gpremote.write(name, ""))
    settings = ["LD_LIBRARY_PATH=cuda/driver", "CUDA_HOME=cuda", "REPLAY_FILE=cuda/records",
                f"REPLAY_DRIVER_VERSION={driver_version}"]
    return ["--push", "cuda", *(word for setting in settings for word in ("--env", setting))]
