import pytest

pytest.register_assert_rewrite("support")

from support.runner import Gpremote  # noqa: E402


@pytest.fixture
def gpremote(tmp_path):
    runner = Gpremote(tmp_path)
    for sanitizer in ("ASAN", "UBSAN"):
        runner.environment[f"{sanitizer}_OPTIONS"] = f"log_path={tmp_path}/sanitizer"
    yield runner
    assert [path.read_text() for path in tmp_path.glob("sanitizer*")] == []
