import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace
from tokenizers import Tokenizer

from memeveil.models import tokenizing
from memeveil.models.pack import Pack

PACK = Pack.open()
SPEC = next(stage for stage in PACK.manifest.stages if stage.name == "language").inputs["tokens"]
WORDS = [
    "h4te",
    "h a t e",
    "unbelievably",
    "größer",
    "你好吗",
    "ﬁne",
    "привет",
    "</s>",
    "<unk>",
    "🙂",
    "it's",
]


@pytest.fixture(scope="module", params=[None, 1])
def both(request):
    spec, file = replace(SPEC, pad_id=request.param), PACK.folder / SPEC.tokenizer.file
    return tokenizing.load_tokenizer(spec, file), tokenizing._windowed(Tokenizer.from_file(str(file)), spec)


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=9), max_size=12).map(" ".join))
@example("")
@example("nobody expects a caption as long as this " * 40)
def test_the_lean_tokenizer_gives_the_librarys_own_ids(both, text):
    lean, whole = both
    assert isinstance(lean, tokenizing._LeanUnigram)
    assert lean(text) == [window.ids for window in tokenizing._windows(whole, text)]
