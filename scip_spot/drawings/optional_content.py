"""What a PDF's layers show and hide.

MuPDF knows each layer's state, but gets most membership dictionaries wrong: rules such as "where both layers are on".
"""

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf


def is_on_hidden_layer(page: pymupdf.Page, annotation: mupdf.PdfObj) -> bool:
    governor = mupdf.pdf_dict_get(annotation, mupdf.PDF_ENUM_NAME_OC)
    return bool(governor.m_internal) and not _is_shown(mupdf.pdf_specifics(page.parent.this), governor)


def settle_layers(page: pymupdf.Page) -> bool:
    """Have MuPDF draw the page as a viewer does, and return whether any of it is hidden.

    In memory, each rule becomes a layer whose state is the rule's answer. It keeps its terms, to be settled again.
    """
    document, hides = mupdf.pdf_specifics(page.parent.this), False
    for governor in _governors(page) if mupdf.pdf_count_layers(document) else ():
        is_shown = _is_shown(document, governor)
        hides |= not is_shown
        if _is_rule(governor):
            mupdf.pdf_dict_put_name(governor, mupdf.PDF_ENUM_NAME_Type, "OCG")
            mupdf.pdf_dict_putp(governor, "Usage/View/ViewState", mupdf.pdf_new_name("ON" if is_shown else "OFF"))
    return hides


def _governors(page: pymupdf.Page) -> Iterator[mupdf.PdfObj]:
    """The layers and rules that the page's marked content, forms, images and patterns may refer to."""
    waiting, seen = [mupdf.pdf_page_resources(mupdf.pdf_page_from_fz_page(page.this))], set[int]()
    while waiting:
        resources = waiting.pop()
        yield from _values(resources, "Properties")
        for part in (*_values(resources, "XObject"), *_values(resources, "Pattern")):
            if _is_new(part, seen):
                yield mupdf.pdf_dict_gets(part, "OC")
                if _is_new(own := mupdf.pdf_dict_gets(part, "Resources"), seen):
                    waiting.append(own)


def _is_new(value: mupdf.PdfObj, seen: set[int]) -> bool:
    """Thousands of forms may share one list of resources, which names them all."""
    number = mupdf.pdf_to_num(value)
    is_new = not number or number not in seen
    seen.add(number)
    return is_new


def _is_rule(governor: mupdf.PdfObj) -> bool:
    has_terms = any(mupdf.pdf_dict_gets(governor, key).m_internal for key in ("OCGs", "VE"))
    return has_terms or _name(governor, "Type") == "OCMD"


def _is_shown(document: mupdf.PdfDocument, governor: mupdf.PdfObj) -> bool:
    if not _is_rule(governor):
        return _holds(document, governor)
    if mupdf.pdf_is_array(expression := mupdf.pdf_dict_gets(governor, "VE")):
        return _holds(document, expression)
    layers = mupdf.pdf_dict_gets(governor, "OCGs")
    states = [_holds(document, layer) for layer in _terms(layers)]
    policies = {"AllOn": all(states), "AnyOff": not all(states), "AllOff": not any(states)}
    return not states or policies.get(_name(governor, "P"), any(states))


def _holds(document: mupdf.PdfDocument, term: mupdf.PdfObj) -> bool:
    """Whether a layer is on, or an expression such as [/And layer [/Not layer]] is true."""
    if not mupdf.pdf_is_array(term):
        # The wrapper of this function refuses to go without resources.
        return not mupdf.ll_pdf_is_ocg_hidden(document.m_internal, None, "View", term.m_internal)
    states = [_holds(document, operand) for operand in _terms(term)]
    operators = {"And": all(states), "Or": any(states), "Not": not any(states)}
    return not states or operators.get(mupdf.pdf_to_name(mupdf.pdf_array_get(term, 0)), True)


def _terms(value: mupdf.PdfObj) -> list[mupdf.PdfObj]:
    """The layers and expressions in an array, or a lone layer. Deleted layers have no say."""
    items = [mupdf.pdf_array_get(value, k) for k in range(mupdf.pdf_array_len(value))]
    terms = items if mupdf.pdf_is_array(value) else [value]
    return [term for term in terms if mupdf.pdf_is_dict(term) or mupdf.pdf_is_array(term)]


def _values(parent: mupdf.PdfObj, key: str) -> list[mupdf.PdfObj]:
    named = mupdf.pdf_dict_gets(parent, key)
    return [mupdf.pdf_dict_get_val(named, k) for k in range(mupdf.pdf_dict_len(named))]


def _name(parent: mupdf.PdfObj, key: str) -> str:
    return str(mupdf.pdf_to_name(mupdf.pdf_dict_gets(parent, key)))
