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

CROSS_ROOT = "/usr/aarch64-linux-gnu"

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="sanitized board files are not shipped")


def shipped(architecture):
    directory = BUILD / "board" / architecture
    need((directory / "gpremote-agent").exists(), f"the {architecture} board files")
    return directory / "gpremote-agent", directory / "libgpremote-tracer.so"


def readelf(option, path):
    return subprocess.check_output(["readelf", "--wide", option, path], text=True)


def old_root(architecture):
    root = TOOLS / f"glibc-2.17/{architecture}-conda-linux-gnu/sysroot"
    return root if root.exists() else None


def old_system_options(architecture):
    """Makes the compiler build as one on the old system would, if that is here."""
    root = old_root(architecture)
    kernel_headers = [f"/usr/{architecture}-linux-gnu/include", "/usr/include",
                      f"/usr/include/{architecture}-linux-gnu"]
    return [] if not root else [
        f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64", f"-L{root}/lib64",
        f"-Wl,-rpath-link,{root}/lib64", f"-isystem{root}/usr/include",
        *(f"-idirafter{path}" for path in kernel_headers)]


def build(architecture, source, output, *options):
    subprocess.run([tool(f"{architecture}-linux-gnu-gcc"), *old_system_options(architecture),
                    "-fPIC", "-U_FORTIFY_SOURCE", "-D_GNU_SOURCE", "-I", ROOT, *options,
                    TESTS / source, "-o", output, "-ldl", "-lpthread"], check=True)
    return output


def build_replay(architecture, directory):
    build(architecture, "replay/cuda_app.c", directory / "cuda_app")
    build(architecture, "replay/libcuda.c", directory / "libtest_cuda.so", "-shared")
    build(architecture, "replay/libcupti.c", directory / "libtest_cupti.so", "-shared")
    build(architecture, "replay/libcupti.c", directory / "libtest_cupti_per_call.so", "-shared",
          "-DHAS_PER_CALL_SWITCH")
    return directory


def build_nvtx_app(architecture, directory):
    headers = re.search("NVTX_INCLUDE_DIR:PATH=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    need(not headers.endswith("NOTFOUND"), "NVIDIA's NVTX headers")
    return build(architecture, "programs/nvtx_app.c", directory / "nvtx_app", "-I", headers)


@pytest.fixture(scope="module")
def arm_replay(tmp_path_factory):
    return build_replay("aarch64", tmp_path_factory.mktemp("replay"))


@pytest.fixture(scope="module")
def arm_nvtx_app(tmp_path_factory):
    return build_nvtx_app("aarch64", tmp_path_factory.mktemp("nvtx"))


@pytest.fixture(scope="module", params=["sshd", "dropbear"])
def running_arm_board(request, tmp_path_factory):
    need(platform.machine() == "x86_64", "an x86-64 machine to emulate Arm on")
    root = old_root("aarch64") or CROSS_ROOT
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


def test_an_arm_board_is_deployed_to_and_traces_nvtx(gpremote, arm_board, arm_nvtx_app):
    assert "(aarch64, Linux 4.9.337-tegra)" in gpremote("deploy", "board").stderr
    check_everything(gpremote.profile(arm_nvtx_app, "everything"))


@pytest.mark.parametrize("release", replay.RELEASES)
def test_an_arm_board_traces_cuda(gpremote, arm_board, arm_replay, release):
    run = gpremote.profile(*replay.stage(gpremote, release, arm_replay), "./app")
    check_replay(run, release)
    assert run.report()["board"]["architecture"] == "aarch64"


def test_an_arm_board_with_64_kib_pages_traces(gpremote, arm_board, arm_nvtx_app):
    version = subprocess.check_output([tool("qemu-aarch64-static"), "--version"], text=True)
    if int(re.search(r"version (\d+)", version)[1]) >= 9:
        pytest.skip("qemu 9 and later cannot change the page size")
    # The old glibc was not built for such pages; the cross compiler's was.
    arm_board.shell(f"echo 'export QEMU_PAGESIZE=65536 QEMU_LD_PREFIX={CROSS_ROOT}' > .extra_rc")
    check_everything(gpremote.profile(arm_nvtx_app, "everything"))


def test_a_program_built_for_the_host_is_not_sent_to_an_arm_board(gpremote, arm_board):
    run = gpremote.profile(BUILD / "examples/pipeline", status=126)
    assert_one_error(run, "built for x86_64, and the board is aarch64", "Build it for aarch64")


def test_the_x86_64_tracer_loads_on_glibc_2_17(gpremote, tmp_path):
    need(old_root("x86_64"), "glibc 2.17")
    libraries = old_root("x86_64") / "lib64"
    nvtx_app = build_nvtx_app("x86_64", tmp_path)
    loader = ["--no-push", libraries / "ld-linux-x86-64.so.2", "--library-path"]
    check_everything(gpremote.profile(*loader, libraries, nvtx_app, "everything"))
    options = replay.stage(gpremote, "13.0", build_replay("x86_64", tmp_path))
    run = gpremote.profile(*options, "--push", "app", *loader, f"{libraries}:cuda/driver", "./app")
    check_replay(run, "13.0")
