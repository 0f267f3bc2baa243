from tests.support.daemon import Daemon
from tests.support.soak import Soak


async def test_a_short_soak_gives_every_request_its_one_right_answer(tmp_path):
    with Daemon(tmp_path) as daemon:
        soak = await Soak(daemon, 1500).run()
    assert set(soak.outcomes) == {
        "show",
        "blur",
        "cancelled",
        "empty",
        "not_an_image",
        "damaged",
        "bad_message",
    }
    assert soak.reconnects > 16 and not (tmp_path / "memeveil.log").exists()
