// A Typst document, filled in by Jinja. Text and tables print as markup, a figure as SVG bytes.
#set document(title: [{{ title }}], date: none)
#set page(paper: "a4", margin: (x: 20mm, top: 17mm, bottom: 20mm), footer: context {
  set text(9pt, fill: luma(70))
  h(1fr); counter(page).display("1 / 1", both: true)
})
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 11pt, lang: "{{ language }}")
#set par(leading: 0.6em, spacing: 0.95em)
#set table(inset: (x: 2.1mm, y: 1.4mm), stroke: (_, y) => if y < 2 { (top: if y == 0 { 0.8pt } else { 0.4pt }) })
#set table.hline(stroke: 0.8pt)
#show table: set align(center)
#show math.equation.where(block: true): set block(spacing: 0.95em)
// A state in the lecturer's text is never broken, and no one-letter word ends a Slavic line.
#show regex("[-+?*]{2,32}"): box
{% if language in ("cs", "sk") %}
#show regex("\b[ksvzouaiKSVZOUAI] "): it => [#it.text.trim()~]
{% endif %}

#let picture(svg, alt, tallest) = layout(room => {
  let (width, height) = measure(image(svg))
  // A figure may exceed `tallest` sooner than get labels too small to read.
  let scale = calc.min(0.7, room.width / width, 220mm / height, calc.max(0.55, tallest / height))
  align(center, image(svg, alt: alt, width: width * scale))
})

#block(width: 100%, below: 5mm, stroke: (bottom: 1pt), inset: (bottom: 3mm))[
{% if solutions %}
#text(11pt, tracking: 0.04em)[{{ say("Worked solutions") }}]

{% endif %}
#text(18pt, weight: "bold")[{{ title }}]
]

{% if wiring and is_narrow %}
#grid(columns: (1fr, 68mm), column-gutter: 5mm, align: horizon, [
{{ network }}
], picture({{ wiring[0] }}, {{ typst_string(wiring[0].description) }}, 45mm))
{% else %}
{{ network }}

{% for figure in wiring %}
#picture({{ figure }}, {{ typst_string(figure.description) }}, 55mm)
{% endfor %}
{% endif %}

{% for rule in rules %}
{{ rule }}

{% endfor %}

{% for question in questions %}
#block(above: 6mm, sticky: {% if solutions %}true{% else %}false{% endif %}, breakable: false, grid(columns: (1fr, auto), [
#strong[{{ say("Question {id}", id=question.id) }}.] #h(0.3em) {{ question.text }}

{{ question.conventions }} {{ question.terms }} {% if not solutions %}{{ question.form }}{% endif %}

], [{% if question.points %}#h(6mm)#text(0.9em, emph[{{ question.points }}]){% endif %}]))

{% if solutions %}
#pad(left: 7mm)[
{% if question.marks_answer %}
{{ question.working }}
{% else %}
{{ question.working[:-1] }}

#block(sticky: true, width: 100%)[{{ question.working[-1:] }}]

#block(breakable: {% if question.answer[0].rows|default([])|length > 20 %}true{% else %}false{% endif %}, width: 100%)[
#strong[{{ say("Answer") }}:] #h(0.3em) {{ question.answer }}
]
{% endif %}

{{ question.note }}
]
{% endif %}
{% endfor %}

{% if figures %}
#block(above: 6mm, sticky: true, strong[{{ say("Figures") }}])
{% endif %}
{% for figure in figures %}
#picture({{ figure }}, {{ typst_string(figure.description) }}, 85mm)
{% endfor %}
