// A Typst document, filled in by Jinja. Text and tables print as markup, a figure as SVG bytes.
#set document(title: [{{ title }}], date: none)
#set page(paper: "a4", margin: (x: 20mm, top: 15mm, bottom: 18mm), footer: context {
  set text(9pt, fill: luma(70))
  [{{ title }}{% if subtitle %} · {{ subtitle }}{% endif %}{% if variant %} · {{ say("Variant") }} {{ variant }}{% endif %}]
  h(1fr)
{% if not solutions %}
  if counter(page).get() != counter(page).final() [#emph[{{ say("Continued on the next page.") }}]#h(5mm)]
{% endif %}
  counter(page).display("1 / 1", both: true)
})
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 11pt, lang: "{{ language }}")
#set par(leading: 0.55em, spacing: 0.8em)
#set table(inset: (x: 2.1mm, y: 1.4mm), stroke: (_, y) => if y == 0 { (top: 0.8pt) })
#set table.hline(stroke: 0.8pt)
#show table: set align(center)
#show math.equation.where(block: true): set block(spacing: 0.95em)
{% if language in ("cs", "sk") %}
// No one-letter word ends a line.
#show regex("\b[ksvzouaiKSVZOUAI] "): it => [#it.text.trim()~]
{% endif %}

#let picture(svg, alt, tallest) = layout(room => {
  let (width, height) = measure(image(svg))
  // A figure may exceed `tallest` sooner than get labels too small to read.
  let scale = calc.min(0.7, room.width / width, 220mm / height, calc.max(0.5, tallest / height))
  block(width: room.width, align(center, image(svg, alt: alt, width: width * scale)))
})
#let hair = 0.4pt + luma(110)
#let label(name) = stack(box(width: 7mm), pad(right: 1.5mm, strong(name)))
// The last essay has lines to the end of the page. They begin in the room that it has kept.
#let least-lines = 4 * 7.5mm
#let ruled-to-the-end = block(above: 0pt, height: 1fr, width: 100%, layout(rest => {
  let lines = calc.floor((rest.height + least-lines) / 7.5mm + 0.01)
  place(dx: 7mm, dy: -least-lines, block(width: rest.width - 7mm, height: lines * 7.5mm, stroke: 0.8pt,
    grid(columns: 1fr, rows: (7.5mm,) * lines, stroke: hair)))
}))
#let beside(left, ..right) = if right.pos() == () { left } else { grid(columns: (1fr, 1fr), column-gutter: 7mm, left, ..right) }
#let rule(width) = box(width: width, stroke: (bottom: hair))

#block(below: 4mm, stroke: (bottom: 1pt), inset: (bottom: 2.5mm), grid(columns: (1fr, auto), align: bottom, [
{% if course %}
#text(tracking: 0.04em, smallcaps[{{ course }}])

{% endif %}
#text(19pt, weight: "bold")[{{ title }}]{% if subtitle %} #h(3mm) #box[{{ subtitle }}]{% endif %}

], [
{% if variant %}
#box(stroke: 0.8pt, inset: 2.6mm)[{{ say("Variant") }} #h(1mm) #text(19pt, weight: "bold")[{{ variant }}]]
{% endif %}
]))

{% if marking %}
#block(above: 3mm, text(10pt)[{{ marking }}])
{% endif %}
{% if not solutions %}
#block(above: 8mm, below: 4mm)[{{ say("Name") }} #rule(3fr) #h(4mm) {{ say("Date") }} #rule(1fr)]

#grid(columns: {% if points_table and points_table[0].widths|sum > 100 %}1{% else %}(1fr, auto){% endif %}, gutter: 3mm, align: horizon, text(10pt)[
{% for line in instructions %}
{{ line }} \
{% endfor %}
], text(10pt)[{{ points_table }}])
{% endif %}

{% for problem in problems %}
{% if problem.heading %}
#block(above: 5.5mm, below: 2.5mm, sticky: true, width: 100%, stroke: (bottom: hair), inset: (bottom: 1.6mm),
  strong[#text(1.12em)[{{ problem.heading }}] #h(1fr) {{ problem.points }}])
{% endif %}

{% if problem.network or problem.rules %}
// A network stays with its first question, unless the two are so tall that a page would stay empty.
#block(width: 100%, {% if problem.is_narrow %}breakable: false, {% if not problem.questions[0].figures %}sticky: true{% endif %}{% endif %})[
{% if problem.wiring and problem.is_narrow %}
#grid(columns: (1fr, 62mm), column-gutter: 5mm, align: horizon, [
{{ problem.network }}
{% for rule in problem.rules[:2] %}

{{ rule }}
{% endfor %}
], picture({{ problem.wiring[0] }}, {{ typst_string(problem.wiring[0].description) }}, 36mm))
{% else %}
{{ problem.network }}

{% for figure in problem.wiring %}
#picture({{ figure }}, {{ typst_string(figure.description) }}, 55mm)
{% endfor %}
{% endif %}

{% for rule in problem.rules[2 if problem.wiring and problem.is_narrow else 0:] %}
{{ rule }}

{% endfor %}
]
{% endif %}

{% for row in (problem.questions|batch(1)|batch(1) if solutions else problem.rows) %}
{% set question = row[0][0] %}
{% set fills_page = not solutions and question.is_open_ended and question is sameas problems[-1].questions[-1] %}
// A question never parts from its boxes, nor from the start of its solution.
#block(above: 3.6mm, breakable: {% if question.is_tall %}true{% else %}false{% endif %}, sticky: {% if solutions and (question.working or question.answer) and not question.figures %}true{% else %}false{% endif %}, beside(
{% for column in row %}
stack(spacing: 3.6mm,
{% for question in column %}
grid(columns: (auto, 1fr, auto), label[{{ question.label }}{% if not problem.id %}.{% endif %}], [
{{ question.text }}{% if question.text[1:] %}#parbreak(){% endif %} {{ question.terms }} {{ question.conventions }} {% if not solutions %}{{ question.hint }}{% endif %}

], [{% if question.label and question.points %}#h(3mm)#text(0.9em, emph[{{ question.points }}]){% endif %}]),
{% for figure in question.figures %}
2.2mm, picture({{ figure }}, {{ typst_string(figure.description) }}, 80mm),
{% endfor %}
{% if not solutions %}
2.2mm, pad(left: 7mm)[{% if fills_page %}#block(height: least-lines){% else %}{{ question.boxes }}{% endif %}],
{% endif %}
{% endfor %}
),
{% endfor %}
))
{% if fills_page %}
#ruled-to-the-end
{% endif %}

{% if solutions %}
#pad(left: 7mm)[
{% if question.band %}
#set table(fill: (_, y) => if y > 0 and calc.odd(calc.quo(y - 1, int({{ typst_string(question.band) }}))) { luma(238) })
{% endif %}
{% if question.marks_answer %}
{{ question.working }}
{% else %}
{{ question.working[:-1] }}

// No page begins with an answer that has lost its working.
{% if question.working %}
#block(sticky: true, width: 100%)[{{ question.working[-1:] }}]
{% endif %}

#block(breakable: {% if question.answer[0].rows|default([])|length > 20 %}true{% else %}false{% endif %}, width: 100%)[
#strong[{{ say("Answer") }}:] #h(0.3em) {{ question.answer }}
]
{% endif %}

{{ question.note }}
]
{% endif %}
{% endfor %}

{% if problem.figures %}
#block(above: 6mm, sticky: true, strong[{{ say("Figures") }}])
#layout(room => {
  let figures = ({% for figure in problem.figures %}({{ figure }}, {{ typst_string(figure.description) }}), {% endfor %})
  let widest = calc.max(..figures.map(((svg, _)) => measure(image(svg)).width))
  let across = calc.clamp(calc.floor(room.width / (0.45 * widest)), 1, figures.len())
  grid(columns: (1fr,) * across, gutter: 3mm, align: horizon, ..figures.map(x => picture(..x, 60mm)))
})
{% endif %}
{% endfor %}
