"""Which rows belong together, by fields that people may have typed."""

from collections import defaultdict
from unicodedata import normalize

import numpy as np

from ...core.types import Ints
from ..job import Job
from .values import Values


def group_codes(job: Job, groups: list[Values], size: int) -> Ints:
    """Numbered in the order of their values, so that the order of the rows plays no part."""
    codes = np.zeros(size, int)
    for step, (keys, which) in enumerate(group_keys(job, group) for group in groups):
        codes = np.unique(codes.astype(np.int64) * len(keys) + which, return_inverse=True)[1] if step else which
    return codes


def group_keys(job: Job, column: Values) -> tuple[list[str], Ints]:
    """As `Values.keys`, with the ordinary spellings of one word taken as one, such as Theft, THEFT and theft."""
    keys, which = column.keys()
    words = [" ".join(normalize("NFKC", key).split()).removesuffix(".") or key for key in keys]
    spellings = defaultdict(list)
    for at, word in enumerate(words):
        spellings[word.casefold()].append(at)
    first, examples = np.arange(len(keys)), dict[str, list[int]]()
    for alike in (each for each in spellings.values() if len(each) > 1):
        is_one = all(_is_word(words[at]) for at in alike) or len({words[at] for at in alike}) == 1
        first[alike] = alike[0] if is_one else alike
        examples.setdefault("as one" if is_one else "as different codes", alike)
    for how, (one, other, *_) in examples.items():
        job.warn(f"In '{column.field.name()}', values such as '{keys[one]}' and '{keys[other]}' are taken {how}.")
    kept, number = np.unique(first, return_inverse=True)
    return [keys[at] for at in kept], number[which]


def _is_word(text: str) -> bool:
    """Codes such as b and B, abc1 and ABC1, or xQrf and XqrF, differ on purpose."""
    is_plain_case = text in (text.upper(), text.lower(), text.capitalize(), text.title())
    has_word = any(text[at : at + 3].isalpha() for at in range(len(text) - 2))
    return is_plain_case and has_word and not any(map(str.isdigit, text))
