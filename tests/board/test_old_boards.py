"""The shipped board files: what they need, and the aarch64 ones under qemu on glibc 2.17."""

import platform
import re
import subprocess

import pytest

from board.test_nvtx import check_everything
from board.test_replay import check_replay
from support import replay
from support.board import Board
from support.paths import BUILD, IS_SANITIZED, ROOT, TESTS, TOOLS, need, tool
from support.runner import assert_one_error

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="sanitized board files are not shipped")


def shipped(architecture):
    directory = BUILD / "board" / architecture
    need((directory / "gpremote-agent").exists(), f"the {architecture} board files")
    return directory / "gpremote-agent", directory / "libgpremote-tracer.so"


def readelf(option, path):
    return subprocess.check_output(["readelf", "--wide", option, path], text=True)


def old_root(architecture):
    root = TOOLS / f"glibc-2.17/{architecture}-conda-linux-gnu/sysroot"
    need(root.exists() and platform.machine() == "x86_64", "glibc 2.17, and an x86-64 machine")
    return root


def build_programs(architecture, directory):
    """Builds the test programs as a compiler on the old system would."""
    root = old_root(architecture)
    cache = (BUILD / "CMakeCache.txt").read_text()
    nvtx_headers = re.search("NVTX_INCLUDE_DIR:PATH=(.*)", cache)[1]
    for name, source, *options in (
            ("nvtx_app", "programs/nvtx_app.c"), ("cuda_app", "replay/cuda_app.c"),
            ("libtest_cuda.so", "replay/libcuda.c", "-shared"),
            ("libtest_cupti.so", "replay/libcupti.c", "-shared"),
            ("libtest_cupti_per_call.so", "replay/libcupti.c", "-shared", "-DHAS_PER_CALL_SWITCH")):
        subprocess.run(
            [tool(f"{architecture}-linux-gnu-gcc"), f"--sysroot={root}", f"-B{root}/usr/lib64",
             f"-L{root}/usr/lib64", f"-L{root}/lib64", f"-Wl,-rpath-link,{root}/lib64", "-fPIC",
             "-U_FORTIFY_SOURCE", "-D_GNU_SOURCE", "-isystem", root / "usr/include", "-idirafter",
             f"/usr/{architecture}-linux-gnu/include", "-idirafter", "/usr/include",
             "-idirafter", f"/usr/include/{architecture}-linux-gnu", "-I", ROOT,
             "-I", nvtx_headers, *options, TESTS / source, "-o", directory / name, "-ldl",
             "-lpthread"], check=True)
    return directory


@pytest.fixture(scope="module")
def arm_programs(tmp_path_factory):
    return build_programs("aarch64", tmp_path_factory.mktemp("aarch64"))


@pytest.fixture(scope="module", params=["sshd", "dropbear"])
def running_arm_board(request, tmp_path_factory):
    root = old_root("aarch64")
    with Board(tmp_path_factory.mktemp("arm"), request.param, arm_root=root) as board:
        yield board


@pytest.fixture
def arm_board(running_arm_board, gpremote):
    running_arm_board.reset()
    gpremote.use(running_arm_board)
    return running_arm_board


def test_the_aarch64_files_total_at_most_2_mb():
    assert sum(path.stat().st_size for path in shipped("aarch64")) <= 2_000_000


def test_the_aarch64_files_fit_64_kib_pages():
    for path in shipped("aarch64"):
        alignments = re.findall(r"^ +LOAD .* (\w+)$", readelf("--segments", path), re.MULTILINE)
        assert set(alignments) == {"0x10000"}


@pytest.mark.parametrize("architecture", ["aarch64", "x86_64"])
def test_the_agent_is_static_and_the_tracer_needs_only_an_old_glibc(architecture):
    agent, tracer = shipped(architecture)
    assert "no dynamic section" in readelf("--dynamic", agent)
    kernel = re.search(r"OS: Linux, ABI: (\d+)\.(\d+)", readelf("--notes", agent))
    assert (int(kernel[1]), int(kernel[2])) <= (4, 9)

    needed = re.findall(r"\((?:NEEDED|RUNPATH|RPATH)\).*\[(.*)\]", readelf("--dynamic", tracer))
    assert set(needed) == {"libc.so.6", "libdl.so.2", "libpthread.so.0"}
    symbols = readelf("--dyn-syms", tracer)
    assert max(int(minor) for minor in re.findall(r"@GLIBC_2\.(\d+)", symbols)) == 17
    assert set(re.findall(r"(?:GLOBAL|WEAK) +DEFAULT +\d+ (\w+)", symbols)) == {
        "InitializeInjection", "InitializeInjectionNvtx2"}


def test_an_arm_board_is_deployed_to_and_traces_nvtx(gpremote, arm_board, arm_programs):
    assert "(aarch64, Linux 4.9.337-tegra)" in gpremote("deploy", "board").stderr
    check_everything(gpremote.profile(arm_programs / "nvtx_app", "everything"))


@pytest.mark.parametrize("release", replay.RELEASES)
def test_an_arm_board_traces_cuda(gpremote, arm_board, arm_programs, release):
    run = gpremote.profile(*replay.stage(gpremote, release, arm_programs), "./app")
    check_replay(run, release)
    assert run.report()["board"]["architecture"] == "aarch64"


def test_an_arm_board_with_64_kib_pages_traces(gpremote, arm_board, arm_programs):
    version = subprocess.check_output([tool("qemu-aarch64-static"), "--version"], text=True)
    if int(re.search(r"version (\d+)", version)[1]) >= 9:
        pytest.skip("qemu 9 and later cannot change the page size")
    # The old glibc was not built for such pages; the cross compiler's was.
    arm_board.shell("echo 'export QEMU_PAGESIZE=65536 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu' "
                    "> .extra_rc")
    check_everything(gpremote.profile(arm_programs / "nvtx_app", "everything"))


def test_a_program_built_for_the_host_is_not_sent_to_an_arm_board(gpremote, arm_board):
    run = gpremote.profile(BUILD / "examples/pipeline", status=126)
    assert_one_error(run, "built for x86_64, and the board is aarch64", "Build it for aarch64")


def test_the_x86_64_tracer_loads_on_glibc_2_17(gpremote, tmp_path):
    libraries = old_root("x86_64") / "lib64"
    programs = build_programs("x86_64", tmp_path)
    loader = ["--no-push", libraries / "ld-linux-x86-64.so.2", "--library-path"]
    check_everything(gpremote.profile(*loader, libraries, programs / "nvtx_app", "everything"))
    options = replay.stage(gpremote, "13.0", programs)
    run = gpremote.profile(*options, "--push", "app", *loader, f"{libraries}:cuda/driver", "./app")
    check_replay(run, "13.0")
