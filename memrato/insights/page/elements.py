"""The page is built as a tree, so that a session's text can never become markup."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from memrato.text.strings import visible

Content = Element | str


def tag(selector: str, *children: Content, **attributes: str) -> Element:
    """`selector` is a name with any classes, as in `p.note`."""
    name, *classes = selector.split(".")
    element = Element(
        name,
        {key.replace("_", "-"): visible(value) for key, value in attributes.items()},
    )
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + visible(child)
        else:
            element.text = (element.text or "") + visible(child)
    return element


def table(columns: dict[str, str], rows: Iterable[Sequence[Content]]) -> Element:
    """`columns` gives each heading its classes, such as `.minor`."""
    headings = [
        tag(f"th{classes}", heading, scope="col")
        for heading, classes in columns.items()
    ]
    body = tag("tbody")
    for row in rows:
        cells = zip(columns.values(), row, strict=True)
        body.append(tag("tr", *(tag(f"td{classes}", cell) for classes, cell in cells)))
    return tag("div.scrolls", tag("table", tag("thead", tag("tr", *headings)), body))
