"""SVG as PDF or PNG, through Typst: no system library, and the same bytes each run."""

from hopmap.figures.fonts import font_folder, has_glyphs

_PAGE = b"#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg))"
PIXELS_PER_INCH = 144


def from_svg(svg: str, format: str) -> bytes:
    import typst

    # The machine's own fonts are opened only for a script that ours lacks, such as Chinese.
    fonts = typst.Fonts(not has_glyphs(svg), False, [str(font_folder())])
    page = typst.compile(
        _PAGE,
        font_paths=fonts,
        sys_inputs={"svg": svg},
        format="pdf" if format == "pdf" else "png",
        ppi=PIXELS_PER_INCH,
        timestamp=0,
    )
    assert isinstance(page, bytes), "one image makes one page"
    return page
