"""A diff as a pull-request comment. Its room goes to findings and removals, then to names, and last to bodies."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from templater.diff.blocks import blocks_of
from templater.diff.fitting import Mention, compact_list, fair_share, fenced, how_many_fit, shortened, span
from templater.diff.review import Change, PlacedFinding, Review
from templater.wording import counted, listed

_LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters
_ROOM_FOR_COUNTS = 2_000  # what findings and removals leave to the other changes, at least
_ROOM_FOR_HEADINGS = 300
_LONGEST_PLAIN_LIST = 15_000
_SHORTEST_SECTION = 500
_SHORTEST_BLOCK = 200
_LONGEST_LINE = 500
_MOST_IN_HEADING = 6


class _Section(NamedTuple):
    """Some objects, and the changes that each of them has."""

    heading: str
    blocks: list[str]

    @property
    def whole(self) -> str:
        return self._with("\n".join(self.blocks))

    def narrowed(self) -> "_Section":
        """A dashboard on one line would take a whole share, and nobody could read it."""
        blocks = ["\n".join(shortened(line, _LONGEST_LINE) for line in block.split("\n")) for block in self.blocks]
        return _Section(self.heading, blocks)

    def within(self, room: int) -> str:
        """The blocks share the room too, so that a long text does not hide a new image."""
        if len(whole := self.whole) <= room:
            return whole
        room = max(room - len(self._with("")), _SHORTEST_BLOCK)
        share = max(fair_share([len(block) + 1 for block in self.blocks], room) - 1, _SHORTEST_BLOCK)
        return self._with(shortened("\n".join(shortened(block, share) for block in self.blocks), room))

    def _with(self, body: str) -> str:
        return f"{self.heading}\n\n{fenced(body)}\n"


def as_markdown(review: Review) -> str:
    """A comment that GitHub accepts. A change that several objects share stands once."""
    removed = [change for change in review.changes if change.verb == "removed"]
    others = [change for change in review.changes if change.verb != "removed"]
    start = f"### Rendered manifests: {review.summary}\n\n" + _findings_and_removals(review.findings, removed)
    return (start + _other_changes(others, _LIMIT - len(start) - _ROOM_FOR_HEADINGS)).rstrip("\n") + "\n"


def _part(title: str, body: str) -> str:
    return f"#### {title}\n\n{body.rstrip()}\n\n" if body else ""


def _name(place: str, ref: str | None) -> str:
    return span(" ".join(filter(None, (place, ref))))


def _mention(change: Change, label: str = "") -> Mention:
    kind, _, name = change.manifest.ref.partition("/")
    return Mention(label, change.place, kind, name)


def _findings_and_removals(findings: Sequence[PlacedFinding], removed: Sequence[Change]) -> str:
    room = _LIMIT - _ROOM_FOR_COUNTS - 2 * _ROOM_FOR_HEADINGS
    removals = "".join(f"- {_name(change.place, change.manifest.ref)}\n" for change in removed)
    if len(removals) > _LONGEST_PLAIN_LIST:
        removals = compact_list([_mention(change) for change in removed], room)
    warnings = "".join(map(_finding_item, findings))
    if len(warnings) > _LONGEST_PLAIN_LIST or len(warnings) + len(removals) > room:
        mentions = [_finding_mention(placed) for placed in findings]
        # The first finding of each rule stays whole, to say what the rule means and what to do.
        firsts = {placed.finding.rule: placed for placed in reversed(findings)}
        items = [_finding_item(placed) for placed in reversed(firsts.values())]
        examples = "".join(items[: how_many_fit(map(len, items), _LONGEST_PLAIN_LIST // 4)])
        warnings = compact_list(mentions, room - len(examples)) + examples
        if len(warnings) + len(removals) > room:
            share = fair_share([len(warnings), len(removals)], room)
            warnings = compact_list(mentions, share - len(examples)) + examples
            removals = compact_list([_mention(change) for change in removed], room - len(warnings))
    return _part("Update findings", warnings) + _part("Removed", removals)


def _finding_item(placed: PlacedFinding) -> str:
    place, finding = placed
    message = ": ".join(filter(None, (finding.field, finding.message)))
    hint = f"  - hint: {span(finding.hint)}\n" if finding.hint else ""
    return f"- **{finding.severity}** {finding.rule} in {_name(place, finding.object)}\n  - {span(message)}\n{hint}"


def _finding_mention(placed: PlacedFinding) -> Mention:
    place, finding = placed
    kind, _, name = (finding.object or f"release/{place.partition('/')[2]}").partition("/")
    return Mention(f"**{finding.severity}** {finding.rule} in ", place, kind, name)


def _other_changes(changes: Sequence[Change], room: int) -> str:
    sections = _sections(changes)
    wholes = [section.whole for section in sections]
    if sum(map(len, wholes)) <= room:
        return _part("Added and changed", "".join(wholes))
    index = compact_list([_mention(change, f"{change.verb} ") for change in changes], room * 2 // 3)
    room -= len(index)
    narrowed = [section.narrowed() for section in sections]
    share = max(fair_share([len(section.whole) for section in narrowed], room), _SHORTEST_SECTION)
    shown = []
    for section in narrowed:
        if len(text := section.within(share)) <= room:
            shown.append(text)
            room -= len(text)
    left_out = len(sections) - len(shown)
    missing = f", and {counted(left_out, 'more group')} of changes did not fit" if left_out else ""
    note = f"Long changes are cut short{missing}; `templater diff` shows all.\n"
    return _part("Added and changed", index) + _part("Details", "".join(shown)) + note


def _sections(changes: Sequence[Change]) -> list[_Section]:
    """Added objects come first, and then what most objects share."""
    holders: dict[str, list[int]] = {}
    for number, change in enumerate(changes):
        for block in blocks_of(change, change.manifest.name):
            holders.setdefault(block, []).append(number)
    groups: dict[tuple[int, ...], list[str]] = {}
    for block, numbers in holders.items():
        groups.setdefault(tuple(numbers), []).append(block)
    ordered = sorted(groups, key=lambda group: (changes[group[0]].verb != "added", -len(group)))
    return [_Section(_heading([changes[number] for number in group]), groups[group]) for group in ordered]


def _heading(changes: Sequence[Change]) -> str:
    added = " added" if changes[0].verb == "added" else ""
    if len(changes) == 1:
        return _name(changes[0].place, changes[0].manifest.ref) + added
    return f"**{counted(len(changes), 'object')}{added}:** {_names_by_place(changes)}"


def _names_by_place(changes: Sequence[Change]) -> str:
    """The first few names. Places that several of them share stand once."""
    places: dict[str, list[str]] = {}
    for change in changes:
        places.setdefault(change.manifest.ref, []).append(change.place)
    names: dict[str, list[str]] = {}
    for ref in islice(places, _MOST_IN_HEADING):
        where = listed([span(place) for place in places[ref] if place], _MOST_IN_HEADING)
        names.setdefault(where, []).append(span(ref))
    parts = [", ".join(refs) + (f" in {where}" if where else "") for where, refs in names.items()]
    left_out = len(places) - _MOST_IN_HEADING
    return "; ".join(parts) + (f"; and {counted(left_out, 'more name')}" if left_out > 0 else "")
