"""What a checkpoint or a message keeps of a value, and what identifies a job."""

import numpy as np
import pandas as pd

from support import output_of
from understudy import _packing

NONE = _packing.Definitions()


def restored(value):
    return _packing.unpack_copy(_packing.pack_state(value, NONE).joined(), NONE)


def test_random_views_keep_their_values_and_what_they_share():
    generator = np.random.default_rng(1)
    for _ in range(200):
        rows = generator.choice([3, 2000])
        base = generator.random((rows, 6)).astype(generator.choice(["f4", ">f8", "i2", "c16"]))
        base = np.asfortranarray(base) if generator.integers(2) else base

        def view(base=base, rows=rows):
            cut = base[generator.integers(rows) :: generator.choice([-2, -1, 1, 3])]
            return [cut, cut.T, cut[:, 1], cut[:0], np.broadcast_to(cut[0], (2, 6))][
                generator.integers(5)
            ]

        before = [view(), view(), base, view()]
        after = restored(before)
        before[2] += 1
        after[2] += 1
        for old, new in zip(before, after, strict=True):
            assert np.array_equal(old, new) and old.dtype == new.dtype
            assert old.size == 0 or (old.strides, old.flags.writeable) == (
                new.strides,
                new.flags.writeable,
            )


def test_large_arrays_are_not_copied_and_a_message_holds_only_its_elements():
    array = np.ones((1000, 100))
    assert np.shares_memory(_packing.pack_state([array, array[3:]], NONE).large[0], array)
    assert np.shares_memory(_packing.pack_message({"a": array}, NONE).large[0], array)
    assert len(_packing.pack_message(array[:, 0], NONE).joined()) < 9000


def test_other_values_come_back_equal():
    frame = pd.DataFrame({"a": ["x", None], "b": pd.to_datetime([0, 1]), "c": [0.5, 1]})
    arrays = [np.array(3), np.array(["ab"]), np.array([(1, 2.0)], "i4,f8"), np.array([{}, None])]
    cycle = []
    cycle.append(cycle)
    for pack in _packing.pack_state, _packing.pack_message:
        new = [_packing.unpack_copy(pack(v, NONE).joined(), NONE) for v in (frame, cycle, *arrays)]
        assert new[0].equals(frame) and new[1][0] is new[1]
        assert list(map(repr, new[2:])) == list(map(repr, arrays))


def test_a_message_has_the_same_bytes_whichever_equal_strings_are_one_object():
    word = "weight"
    copy = "".join(list(word))
    for wrap in list, lambda words: pd.Series(words, dtype=object):
        one, two = (
            _packing.pack_message(wrap(w), NONE).joined() for w in ([word, word], [word, copy])
        )
        assert one == two


JOB = """
    import dataclasses, enum, abc, typing, numpy as np, pandas as pd, understudy as us
    from understudy._payload import Payload
    import helper

    SCALE = 2
    UNUSED = 1

    class Mode(enum.Enum):
        FAST = 1

    @dataclasses.dataclass
    class Settings:
        mode: Mode = Mode.FAST
        names: set = dataclasses.field(default_factory=lambda: {"a", "bc", "def", "g"})

    class Box(typing.Generic[typing.TypeVar("T")]):
        def __init__(self, value):
            self.value = value

    def gradient(x):
        return helper.double(x) * SCALE

    class Job(us.Actor, abc.ABC):
        def __init__(self):
            super().__init__()
            self.boxes = {Box(word) for word in "abcdefgh"}
            self.settings, self.rows = Settings(), us.shares(np.arange(5))
            self.frame, self.decay = pd.DataFrame({"a": ["x"]}), lambda x: x * 0.9

        @property
        def rate(self):
            return 0.25

        def superstep(self, step):
            gradient(self.rate in {"p", "qr", "stu"})

    print(*Payload(Job(), 0, None).digests, *Payload(Job(), 0, None).digests)
"""


def test_the_digests_follow_the_code_and_the_data_and_nothing_else(tmp_path, monkeypatch):
    def digests(old="", new="", helper="def double(x): return 2 * x"):
        (tmp_path / "helper.py").write_text(helper)
        monkeypatch.setenv("PYTHONHASHSEED", str(len(old)))
        code, data, *again = output_of(JOB.replace(old, new))[0].split()
        assert again == [code, data]
        return code, data

    code, data = digests()
    assert digests("UNUSED = 1", "UNUSED = 2  # Moves the lines.\n\n") == (code, data)
    for changed in digests("SCALE = 2", "SCALE = 3"), digests("0.25", "0.5"), digests(helper="#"):
        assert changed[0] != code and changed[1] == data
    for changed in digests("arange(5)", "arange(1, 6)"), digests("0.9", "0.8"):
        assert changed[1] != data
