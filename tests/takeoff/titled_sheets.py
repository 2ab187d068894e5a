"""Sheets with a border and a title block, in a few styles."""

WIDTH, HEIGHT = 842, 595
BLOCKS = {"corner": (560, 485, 822, 575), "strip": (712, 20, 822, 575)}


def valve(page, x, y):
    page.draw_polyline([(x - 7, y - 5), (x + 7, y + 5), (x + 7, y - 5), (x - 7, y + 5), (x - 7, y - 5)], width=0.8)


def add_sheet(document, number="E-101", title="POWER PLAN", style="corner", labels=("SHEET NUMBER", "SHEET TITLE")):
    """The title block's top cell is left for a logo."""
    page, (x0, y0, x1, y1) = document.new_page(width=WIDTH, height=HEIGHT), BLOCKS[style]
    page.draw_rect((20, 20, WIDTH - 20, HEIGHT - 20), width=1)
    page.draw_rect((x0, y0, x1, y1), width=0.7)
    fields = [("PROJECT NO.", "A-2207", 8), (labels[1], title, 8), (labels[0], number, 11)]
    for k, (label, value, size) in enumerate(fields):
        top = y1 - 22 * (3 - k)
        page.draw_line((x0, top), (x1, top), width=0.5)
        page.insert_text((x0 + 4, top + 7), label, fontsize=5)
        page.insert_text((x0 + 8, top + 18), value, fontsize=size)
    for y in range(y0 + 120, y1 - 100, 120):
        page.draw_line((x0, y), (x1, y), width=0.5)
    return page


def save(document, path):
    document.save(path)
    return str(path)
