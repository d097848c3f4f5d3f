import contextlib

import pytest

from support.board import Board
from support.paths import BUILD, need


@pytest.fixture(scope="session")
def shared_boards(tmp_path_factory):
    """Gives one board of each server for the whole session."""
    boards = {}
    with contextlib.ExitStack() as stack:
        def get(server):
            if server not in boards:
                boards[server] = stack.enter_context(Board(tmp_path_factory.mktemp(server), server))
            return boards[server]
        yield get


@contextlib.contextmanager
def fresh(board, gpremote):
    board.reset()
    gpremote.use(board)
    yield board
    assert board.sanitizer_reports() == []


@pytest.fixture
def board(shared_boards, gpremote):
    """An OpenSSH board with an empty home, as gpremote's target."""
    with fresh(shared_boards("sshd"), gpremote) as ready:
        yield ready


@pytest.fixture(params=["sshd", "dropbear"])
def any_board(request, shared_boards, gpremote):
    with fresh(shared_boards(request.param), gpremote) as ready:
        yield ready


@pytest.fixture(params=["local", "sshd", "dropbear"])
def any_target(request, shared_boards, gpremote):
    if request.param == "local":
        yield None
    else:
        with fresh(shared_boards(request.param), gpremote) as ready:
            yield ready


@pytest.fixture
def nvtx_app():
    path = BUILD / "tests/nvtx_app"
    need(path.exists(), "NVIDIA's NVTX headers")
    return path
