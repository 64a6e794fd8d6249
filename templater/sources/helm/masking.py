"""Takes the user's values out of a message of Helm's, as any of them may be a password.

Helm quotes, escapes, folds and cuts values in too many ways to undo, so the message is judged a word at a time.
"""

import base64
import re
from collections.abc import Sequence

from templater.sources.helm.values import scalars
from templater.yamlio.convert import plain
from templater.yamlio.nodes import Node, is_boolean

_WORD = r"[^\W_]+"
_ESCAPE = r"\\+(?:[abefnrtv]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|%[0-9A-F]{2}"
_SHORTEST_PIECE = 4
_LONGEST_WORD = 64
# How Helm and Go word their reasons. A value that shares a word with one does not blot it out.
_HELMS_PHRASES = """
values don't meet the specifications of the schema(s) in the following chart(s)
does not match pattern; value must be one of; is not valid; missing property; additional properties not allowed
got string, want integer; got number, want string; got string, want boolean; got string, want object
got object, want array; got null, want string; minimum maximum minLength maxLength
execution error at; parse error at; error calling include: template; error calling len: len of type int
error calling tpl: error during tpl function execution for; error calling tpl: cannot parse template
template gotpl executing gotpl at; function not defined; nil pointer evaluating interface
can't evaluate field in type interface; range can't iterate over; incompatible types for comparison
wrong type for value; expected string; got float64 int64; invalid value; expected map[string]interface
YAML parse error on; error converting YAML to JSON: yaml; did not find expected key; could not find expected
mapping values are not allowed in this context; found character that cannot start any token; unknown anchor referenced
error unmarshaling JSON: while decoding JSON: json: cannot unmarshal string into Go value of type; into Go struct field
found in Chart.yaml, but missing in charts/ directory; chart requires kubeVersion which is incompatible with Kubernetes
"""


class Masker:
    """`public` is the chart's own text: words that stand in a message as they do there are the chart's."""

    def __init__(self, values: Node, public: str) -> None:
        leaves = [(path, value) for path, value in scalars(values) if value is not None and not is_boolean(value)]
        texts = {form for _, value in leaves for form in (str(value), str(plain(value)))}
        encoded = {base64.b64encode(text.encode(errors="replace")).decode() for text in texts}
        self._wordless = [text.strip() for text in texts if text.strip() and not re.search(_WORD, text)]
        self._secret = " ".join(word for text in texts | encoded for word in _both_readings(text))
        self._secret_words = frozenset(self._secret.split())
        self._public = f" {' '.join(_words(_HELMS_PHRASES + public))} "
        keys = " ".join(str(step) for path, _ in scalars(values) for step in path)
        self._known_words = frozenset([*self._public.split(), *_words(keys)])

    def masked(self, message: str, spared: Sequence[tuple[int, int]]) -> str:
        """The message with … for each value, and for the punctuation that clings to one, outside the `spared` spans."""
        starts = [0, *(end for _, end in spared)]
        ends = [*(start for start, _ in spared), len(message)]
        kept = [*(message[start:end] for start, end in spared), ""]
        return "".join(
            self._mask(message[start:end]) + after for start, end, after in zip(starts, ends, kept, strict=True)
        )

    def _mask(self, text: str) -> str:
        pieces = re.split(f"({_WORD})", re.sub(_ESCAPE, " ", text))
        words = pieces[1::2]
        pieces[1::2] = ["\0" if self._hides(words, index) else word for index, word in enumerate(words)]
        result = "".join(pieces)
        if self._wordless:
            result = re.sub(r"""(?<!\w)(['"])[\W_]+\1(?!\w)""", "\0", result)
        for value in self._wordless:
            result = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "\0", result)
        return re.sub(r"(?:[^\w\s:]|_)*\0(?:[\W_]*\0)*(?:[^\w\s]|_)*", "…", result)

    def _hides(self, words: list[str], index: int) -> bool:
        word = words[index].casefold()
        if word in self._secret_words:
            return not self._is_public_phrase(words, index)
        if word in self._known_words or len(word) < _SHORTEST_PIECE:
            return False
        return _looks_encoded(words[index]) or word in self._secret or self._holds_a_secret(word)

    def _is_public_phrase(self, words: list[str], index: int) -> bool:
        phrases = (words[start : start + 3] for start in range(max(0, index - 2), index + 1))
        return any(len(phrase) == 3 and f" {' '.join(phrase).casefold()} " in self._public for phrase in phrases)

    def _holds_a_secret(self, word: str) -> bool:
        size = len(word)
        spans = ((start, end) for start in range(size) for end in range(start + _SHORTEST_PIECE, size + 1))
        return any(word[start:end] in self._secret_words for start, end in spans)


def _words(text: str) -> list[str]:
    return re.findall(_WORD, text.casefold())


def _both_readings(text: str) -> list[str]:
    """A value's words as typed, and as they read in a message once all that may be an escape is blanked."""
    blanked = re.sub(_ESCAPE, " ", text)
    return [*_words(text), *_words(blanked), *_words(re.sub(r"[^ -~]", " ", blanked))]


def _looks_encoded(word: str) -> bool:
    """Such as a piece of the base64 of a whole file of values."""
    changes = len(re.findall(r"[a-z][A-Z0-9]|[0-9][A-Za-z]", word))
    return len(word) > _LONGEST_WORD or changes >= 3
