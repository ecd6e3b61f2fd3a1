import threading
from contextlib import closing

from scripts.turns import Turns


def test_one_who_must_be_alone_waits_for_the_others(tmp_path):
    first, second, timer = (Turns(tmp_path) for _ in range(3))
    with closing(first), closing(second), closing(timer):
        first.begin(alone=False)
        second.begin(alone=False)
        waiting = threading.Thread(target=timer.begin, kwargs={"alone": True}, daemon=True)
        waiting.start()
        first.end()
        waiting.join(0.2)
        assert waiting.is_alive()
        second.end()
        waiting.join(60)
        assert not waiting.is_alive()
