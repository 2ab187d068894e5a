"""Applying an SVG's style sheet, which MuPDF ignores: it would fill every outline black."""

import re
from xml.etree import ElementTree


def inline_styles(data: bytes) -> bytes:
    """The SVG with its rules for a tag, class or id written as attributes."""
    if b"<style" not in data:
        return data
    root = ElementTree.fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")  # MuPDF knows it only by this prefix.
    sheet = re.sub(r"/\*.*?\*/", "", "".join(style.text or "" for style in root.iter("style")), flags=re.DOTALL)
    rules = [
        (selector.strip(), dict(re.findall(r"([a-z][\w-]*)\s*:\s*([^;]*[^;\s])", body)))
        for selectors, body in re.findall(r"([^{}]+)\{([^{}]*)\}", sheet)
        for selector in selectors.split(",")
    ]
    rules.sort(key=lambda rule: (rule[0].startswith("#"), rule[0].startswith(".")))  # The most specific wins.
    for element in root.iter():
        names = {element.tag, f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}
        for selector, properties in rules:
            if selector in names:
                element.attrib.update(properties)
    return ElementTree.tostring(root)
